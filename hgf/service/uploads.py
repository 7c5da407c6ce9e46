"""A recording and a transcript that were sent to us. A request never names a path of ours."""

import re
import shutil
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from fastapi import UploadFile

from hgf.conversation.options import ReadOptions
from hgf.conversation.recording import TEXT_SUFFIXES
from hgf.errors import UserError, without_controls
from hgf.inference.predictor import Predictor
from hgf.results.result import Result
from hgf.service.wording import in_plain_words
from hgf.service.work import Task

LONGEST_NAME = 255  # No file system allows more letters.
SUFFIX = re.compile(r"\.[A-Za-z0-9]{1,10}$")


@dataclass
class Upload:
    """The files of one request. On disk they have names of ours, and keep only their suffixes."""

    folder: Path
    media: Path | None = None
    transcript: Path | None = None
    names: dict[str, str] = field(default_factory=dict)  # The sender's, by our path

    @classmethod
    def save(cls, media: UploadFile | None, transcript: UploadFile | None) -> "Upload":
        upload = cls(Path(tempfile.mkdtemp(prefix="hgf-upload-")))
        try:
            upload.media = upload._copy(media, "recording")
            upload.transcript = upload._copy(transcript, "transcript")
        except OSError as error:
            upload.delete()
            raise UserError(f"The upload cannot be stored: {error.strerror}.") from None
        return upload

    @property
    def name(self) -> str:
        """The recording's file name, or else the transcript's."""
        return next(iter(self.names.values()), "")

    def answer(self, model: Predictor, options: ReadOptions, task: Task) -> Result:
        """Label the files. The result names its recording as if it lay beside that."""
        options = replace(options, progress=task.report, follow_paths=False)
        with in_plain_words(task, self.names):
            result = model.read_and_label(self.media, self.transcript, options)
        turns = result.conversation.turns
        if self.media and self.media.suffix.lower() not in TEXT_SUFFIXES:
            link = {"media": self.name, "media_folder": "."}
            turns = [replace(turn, columns={**turn.columns, **link}) for turn in turns]
        name = PurePosixPath(self.name).stem
        conversation = replace(
            result.conversation, turns=turns, name=name, recording=None, folder=Path()
        )
        return replace(result, conversation=conversation)

    def delete(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _copy(self, file: UploadFile | None, stem: str) -> Path | None:
        if not (file and file.filename):  # A browser sends no name for a field left empty.
            return None
        name = re.split(r"[/\\]", file.filename)[-1]
        name = without_controls(name.replace("%22", '"'))[-LONGEST_NAME:]  # So forms send quotes.
        suffix = SUFFIX.search(name)
        path = self.folder / (stem + (suffix[0] if suffix else ""))
        with path.open("wb") as copy:
            shutil.copyfileobj(file.file, copy)
        self.names[str(path)] = name or stem
        return path
