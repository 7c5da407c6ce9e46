"""Work that its caller comes back for."""

import secrets
import time
from dataclasses import dataclass, field

from fastapi import HTTPException

from hgf.service import limits
from hgf.service.documents import JobDocument
from hgf.service.messages import Status
from hgf.service.work import Task


@dataclass
class Job:
    """A task whose result is a `Result`. `name` is that of the file that was sent."""

    id: str
    name: str
    task: Task
    asked_at: float = field(default_factory=time.monotonic)
    _document: JobDocument | None = None

    @property
    def is_edited(self) -> bool:
        return bool(self._document and self._document.saves)

    def document(self) -> JobDocument:
        """The result, with any edits. If the job failed, this raises its error."""
        if not self.task.future.done():
            raise HTTPException(409, "The job has not finished.")
        self._document = self._document or JobDocument(self.task.future.result())
        return self._document

    def status(self) -> Status:
        return Status.of(self.task, self.id, self.name, edited=self.is_edited)


class Jobs:
    """The jobs, by id. Only the event loop touches them."""

    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}

    @property
    def unfinished(self) -> int:
        return sum(not job.task.future.done() for job in self._jobs.values())

    def add(self, task: Task, name: str) -> Job:
        job = Job(secrets.token_urlsafe(16), name, task)  # Knowing the id is what gives access.
        self._jobs[job.id] = job
        return job

    def find(self, id: str) -> Job:
        if id not in self._jobs:
            raise HTTPException(404, "There is no such job. It may have been deleted or expired.")
        self._jobs[id].asked_at = time.monotonic()
        return self._jobs[id]

    def delete(self, id: str) -> None:
        self.find(id).task.stop()
        del self._jobs[id]

    def sweep(self) -> None:
        """Forget what nobody asks after. A result that a person has edited is never forgotten."""
        unedited = [job for job in self._jobs.values() if not job.is_edited]
        finished = [job.id for job in unedited if job.task.future.done()]
        for job in unedited:
            patience = limits.RESULT_KEPT if job.id in finished else limits.UNWATCHED
            is_old = time.monotonic() - job.asked_at > patience
            if is_old or job.id in finished[: -limits.RESULTS]:
                self.delete(job.id)
