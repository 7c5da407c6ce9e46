"""The folder of `hgf app FOLDER`: its conversations, and the work of labelling them."""

import asyncio
import os
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from fastapi import HTTPException
from fastapi.concurrency import run_in_threadpool

from hgf.conversation.options import ReadOptions
from hgf.data.store import digest
from hgf.errors import UserError
from hgf.files.paths import is_within
from hgf.inference.folder_contents import Item, label_in_folder, list_folder
from hgf.inference.pairing import Job
from hgf.inference.predictor import Predictor
from hgf.service.documents import FileDocument
from hgf.service.messages import FolderItem, FolderStatus, State, Status
from hgf.service.wording import in_plain_words
from hgf.service.work import Task, Workers


@dataclass
class Entry:
    """One conversation, with the latest attempt to label it."""

    id: str
    item: Item
    size: int = 0  # Of its source, in bytes
    task: Task | None = None
    is_stopped: bool = False

    @property
    def is_running(self) -> bool:
        return bool(self.task and not self.task.future.done())

    @property
    def is_waiting(self) -> bool:
        return not (self.item.result or self.task or self.is_stopped)


class Folder:
    """Requests know its files only by ids, which stay the same when the app is started again.

    Only the event loop touches it.
    """

    def __init__(
        self, root: Path, model: Predictor, options: ReadOptions, workers: Workers
    ) -> None:
        self.root = root.resolve()
        self.model = model
        self.options = options
        self.workers = workers
        self.entries: dict[str, Entry] = {}
        self.documents: dict[str, FileDocument] = {}
        self.left_out: list[str] = []

    async def refresh(self) -> None:
        """Look again at what the folder holds, and go on with whatever has no result."""
        running = {entry.id for entry in self.entries.values() if entry.is_running}
        items, left_out = await run_in_threadpool(list_folder, self.root)
        entries = {}
        for item in items:
            id = _id_of(item.name)
            entry = self.entries.get(id) or Entry(id, item)
            if id not in running or item.result:  # It may have finished while we looked.
                entry.item = item
            entry.size = _size_of(item.job)
            entries[id] = entry
            self._offer(entry.item.result)
        self.entries = entries
        self.left_out = [f"{self._name_of(path)}: {reason}" for path, reason in left_out.items()]
        self._go_on()

    def status(self) -> FolderStatus:
        items = [
            FolderItem(**dict(self._status_of(entry)), has_source=bool(entry.item.job))
            for entry in self.entries.values()
        ]
        return FolderStatus(items=items, left_out=self.left_out)

    def find(self, id: str) -> Entry:
        """The conversation with that id, or whose result has it."""
        for entry in self.entries.values():
            if id == entry.id or (
                entry.item.result and id == self._id_of_result(entry.item.result)
            ):
                return entry
        raise HTTPException(404, "The folder no longer holds that file.")

    def start(self, entry: Entry, options: ReadOptions) -> None:
        """Label it now, beside whatever is running. An earlier result's edits are carried over."""
        if not entry.item.job or (entry.is_running and not entry.is_stopped):
            return
        entry.is_stopped = False
        task = self.workers.start(partial(self._label, entry.item.job, options), hears=True)
        entry.task = task
        asyncio.wrap_future(task.future).add_done_callback(partial(self._finish, entry))

    def stop(self, entry: Entry) -> None:
        if entry.is_waiting or entry.is_running:
            entry.is_stopped = True
            if entry.task:
                entry.task.stop()

    def stop_all(self) -> None:
        for entry in self.entries.values():
            self.stop(entry)

    def resume(self, options: ReadOptions) -> None:
        """Queue again all that was stopped or has failed, to be read with these `options`."""
        self.options = options
        for entry in self.entries.values():
            if not entry.item.result and (entry.is_stopped or not entry.is_running):
                entry.task = None
                entry.is_stopped = False
        self._go_on()

    def _go_on(self) -> None:
        """One at a time, and the smallest first, so that there is soon something to read."""
        entries = self.entries.values()
        waiting = [entry for entry in entries if entry.is_waiting]
        if waiting and not any(entry.is_running for entry in entries):
            self.start(min(waiting, key=lambda entry: entry.size), self.options)

    def _label(self, job: Job, options: ReadOptions, task: Task) -> Path:
        options = replace(options, progress=task.report)
        if not all(is_within(self.root, path) for path in job.files):  # A link may be new.
            raise UserError(f"{job.name} leads outside the folder.")
        with in_plain_words(task, {f"{self.root}{os.sep}": ""}):
            return label_in_folder(self.model, job, options, self.root)

    def _finish(self, entry: Entry, future: "asyncio.Future[Path]") -> None:
        if not (future.cancelled() or future.exception()):
            entry.item = replace(entry.item, result=future.result())
            self._offer(future.result())
        self._go_on()

    def _offer(self, result: Path | None) -> None:
        if result:
            self.documents.setdefault(self._id_of_result(result), FileDocument(result, self.root))

    def _status_of(self, entry: Entry) -> Status:
        name = entry.item.name
        if entry.task and not entry.is_stopped:
            status = Status.of(entry.task, entry.id, name)
        else:
            state: State = "stopped" if entry.is_stopped else "waiting"
            status = Status(id=entry.id, name=name, state=state)
        if entry.item.result and (entry.is_stopped or not entry.is_running):
            # If reading it again has failed, the earlier result is still there.
            status.id = self._id_of_result(entry.item.result)
            status.state = "done"
            status.progress = 1
        elif status.state == "done":  # Not until `_finish` has made its result ready to open
            status.state = "running"
        return status

    def _id_of_result(self, path: Path) -> str:
        return _id_of(f"result {self._name_of(path)}")

    def _name_of(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()


def _id_of(name: str) -> str:
    return digest(name)[:20]


def _size_of(job: Job | None) -> int:
    return job.source.stat().st_size if job and job.source.exists() else 0
