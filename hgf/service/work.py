"""The work itself, off the event loop.

A network takes one caller at a time, so that no answer depends on who else is asking. Long work
lets the others go ahead between its steps, and that is also when it can be stopped.
"""

import asyncio
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from hgf.compute.progress import between_steps, collecting_notes, note
from hgf.conversation.conversation import Conversation
from hgf.errors import UserError
from hgf.inference.labeller import Memory
from hgf.inference.predictor import Predictor
from hgf.results.result import Result
from hgf.service import limits

SLICE_SECONDS = 0.25  # Shorter work never gives way, so it waits for just one step of another.
_HELD: ContextVar["Baton | None"] = ContextVar("baton", default=None)


class Stopped(Exception):
    """Nobody wants the answer any more."""


class Fault(Exception):
    """Ours, not the caller's. It does not hold its cause, whose message may quote their words."""


class Baton:
    """A lock that threads get in the order in which they asked. A thread holds one at a time."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._queue: deque[int] = deque()
        self._taken_at = 0.0

    @contextmanager
    def held(self) -> Iterator[None]:
        """Hold it for a block. Any other baton is put down first, and is not taken up again."""
        other = _HELD.get()
        if other is self:
            yield
            return
        if other:
            other._put_down()
        self._take()
        try:
            yield
        finally:
            if _HELD.get() is self:
                self._put_down()

    def pass_round(self) -> None:
        """Let each thread that is waiting have its turn first, unless ours has only just begun."""
        if time.monotonic() - self._taken_at > SLICE_SECONDS:
            self._put_down()
            self._take()

    def _take(self) -> None:
        with self._changed:
            self._queue.append(threading.get_ident())
            self._changed.wait_for(lambda: self._queue[0] == threading.get_ident())
        self._taken_at = time.monotonic()
        _HELD.set(self)

    def _put_down(self) -> None:
        _HELD.set(None)
        with self._changed:
            self._queue.popleft()
            self._changed.notify_all()


class SharedModel(Predictor):
    """A model that several threads may ask."""

    def __init__(self, model: Predictor) -> None:
        super().__init__(*model.bundles)
        self.baton = Baton()

    def label(self, conversation: Conversation, memory: Memory | None = None) -> Result:
        with self.baton.held():
            return super().label(conversation, memory)


@dataclass(eq=False)
class Task:
    """One piece of work, which may be waiting, running or finished."""

    future: Future[Any] = field(default_factory=Future)
    progress: float = 0.0
    notes: list[str] = field(default_factory=list)
    stopped: bool = False

    def report(self, share: float) -> None:
        """Record how much of the recording has been heard."""
        self.progress = share
        self.give_way()

    def give_way(self) -> None:
        """Let other work go ahead, and end this work if it has been stopped."""
        baton = _HELD.get()
        if baton and not self.stopped:
            baton.pass_round()
        if self.stopped:
            raise Stopped

    def stop(self) -> None:
        self.stopped = True
        self.future.cancel()

    async def result(self) -> Any:
        return await asyncio.wrap_future(self.future)


class Workers:
    """The threads. Hearing has a baton of its own, so that words never wait for a recording."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(limits.QUEUE + limits.SESSIONS)
        self._hearing = Baton()
        self._unfinished: set[Task] = set()

    def start(self, work: Callable[[Task], Any], hears: bool = False) -> Task:
        """Begin `work`. `hears` says whether it may use the speech networks."""
        task = Task()
        self._unfinished.add(task)
        task.future = self._threads.submit(self._run, work, task, hears)
        task.future.add_done_callback(lambda _: self._unfinished.discard(task))
        return task

    def close(self) -> None:
        """Stop all the work, and wait until it has deleted its files."""
        for task in list(self._unfinished):
            task.stop()
        self._threads.shutdown()

    def _run(self, work: Callable[[Task], Any], task: Task, hears: bool) -> Any:
        baton = self._hearing.held() if hears else nullcontext()
        try:
            with baton, collecting_notes(task.notes), between_steps(task.give_way):
                task.give_way()
                return work(task)
        except (UserError, Stopped):
            raise
        except Exception as error:
            kind = type(error).__name__
            place = traceback.extract_tb(error.__traceback__)[-1]
        note(f"A request failed with {kind} at {place.filename}:{place.lineno}.")
        raise Fault(f"hgf itself failed on this input ({kind}).")
