"""A recording and a transcript that were sent to us. A request never names a path of ours."""

import re
import shutil
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from fastapi import UploadFile

from hgf.conversation.options import ReadOptions
from hgf.errors import UserError
from hgf.inference.predictor import Predictor
from hgf.results.result import Result
from hgf.service.work import Task

LONGEST_NAME = 50


@dataclass(frozen=True)
class Upload:
    folder: Path
    media: Path | None
    transcript: Path | None

    @classmethod
    def save(cls, media: UploadFile | None, transcript: UploadFile | None) -> "Upload":
        # A browser sends a file with no name for a field that was left empty.
        files = [file if file and file.filename else None for file in (media, transcript)]
        if not any(files):
            raise UserError("Send a recording, a transcript or both.")
        folder = Path(tempfile.mkdtemp(prefix="hgf-upload-"))
        try:
            paths = [_save(file, folder / str(n)) if file else None for n, file in enumerate(files)]
        except OSError:
            shutil.rmtree(folder)
            raise
        return cls(folder, *paths)

    def answer(self, model: Predictor, options: ReadOptions, task: Task) -> Result:
        options = replace(options, progress=task.report, follow_paths=False)
        try:
            result = model.read_and_label(self.media, self.transcript, options)
        except UserError as error:
            raise UserError(self._by_name(str(error))) from None
        task.notes[:] = map(self._by_name, task.notes)
        # A download is kept beside its recording, wherever that is.
        conversation = result.conversation
        if recording := conversation.recording:
            recording = replace(recording, path=Path(recording.path.name))
        return replace(
            result, conversation=replace(conversation, recording=recording, folder=Path())
        )

    def delete(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _by_name(self, message: str) -> str:
        return re.sub(rf"{re.escape(str(self.folder))}[/\\]\d[/\\]", "", message)


def _save(file: UploadFile, folder: Path) -> Path:
    """Under its own name, as near as is safe: the suffix says what it is, and messages quote it."""
    name = re.split(r"[/\\]", file.filename or "")[-1]
    path = folder / (re.sub(r"[^\w .()+,-]", "_", name)[-LONGEST_NAME:].strip(". ") or "file")
    folder.mkdir()
    with path.open("wb") as copy:
        shutil.copyfileobj(file.file, copy)
    return path
