"""The work itself, off the event loop."""

import asyncio
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from hgf.compute.progress import collecting_notes, note
from hgf.conversation.conversation import Conversation
from hgf.errors import UserError
from hgf.inference.labeller import Memory
from hgf.inference.predictor import Predictor
from hgf.results.result import Result


class Stopped(Exception):
    """Nobody wants the answer any more."""


class SharedModel(Predictor):
    """Its networks take one caller at a time, so no answer depends on who else is asking."""

    def __init__(self, model: Predictor) -> None:
        super().__init__(model.bundle)
        self.lock = threading.RLock()

    def label(self, conversation: Conversation, memory: Memory | None = None) -> Result:
        with self.lock:
            return super().label(conversation, memory)


@dataclass
class Task:
    future: Future[Any] = field(default_factory=Future)
    progress: float = 0.0
    notes: list[str] = field(default_factory=list)
    stopped: bool = False

    def report(self, share: float) -> None:
        """Long work calls this as it goes, which is also how it learns that it should stop."""
        if self.stopped:
            raise Stopped
        self.progress = share

    def stop(self) -> None:
        self.stopped = True
        self.future.cancel()

    async def result(self) -> Any:
        return await asyncio.wrap_future(self.future)


class Workers:
    """Recordings have a thread to themselves, so that words never wait for one to be heard."""

    def __init__(self) -> None:
        self.words, self.recordings = ThreadPoolExecutor(1), ThreadPoolExecutor(1)

    def start(self, work: Callable[[Task], Any], has_media: bool = False) -> Task:
        task = Task()
        task.future = (self.recordings if has_media else self.words).submit(_run, work, task)
        return task

    def close(self) -> None:
        for thread in (self.words, self.recordings):
            thread.shutdown(cancel_futures=True)


class Fault(Exception):
    """Ours, not the caller's. It does not hold its cause, whose message may quote their words."""


def _run(work: Callable[[Task], Any], task: Task) -> Any:
    try:
        with collecting_notes(task.notes):
            return work(task)
    except (UserError, Stopped):
        raise
    except Exception as error:
        kind, place = type(error).__name__, traceback.extract_tb(error.__traceback__)[-1]
    note(f"A request failed with {kind} at {place.filename}:{place.lineno}.")
    raise Fault(f"hgf itself failed on this input ({kind}).")
