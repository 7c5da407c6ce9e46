"""Work that its caller comes back for."""

import secrets
import time
from dataclasses import dataclass, field

from fastapi import HTTPException

from hgf.service import limits
from hgf.service.work import Task


@dataclass
class Job:
    task: Task
    asked_at: float = field(default_factory=time.monotonic)


class Jobs:
    """Only the event loop touches it."""

    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}

    @property
    def unfinished(self) -> int:
        return sum(not job.task.future.done() for job in self._jobs.values())

    def add(self, task: Task) -> str:
        name = secrets.token_urlsafe(16)  # Knowing it is what gives access to the result.
        self._jobs[name] = Job(task)
        return name

    def find(self, name: str) -> Task:
        if name not in self._jobs:
            raise HTTPException(404, "There is no such job. It may have been deleted or expired.")
        self._jobs[name].asked_at = time.monotonic()
        return self._jobs[name].task

    def delete(self, name: str) -> None:
        self.find(name).stop()
        del self._jobs[name]

    def sweep(self, everything: bool = False) -> None:
        finished = [name for name, job in self._jobs.items() if job.task.future.done()]
        for name, job in list(self._jobs.items()):
            patience = limits.RESULT_KEPT if name in finished else limits.UNWATCHED
            is_old = time.monotonic() - job.asked_at > patience
            if everything or is_old or name in finished[: -limits.RESULTS]:
                self.delete(name)
