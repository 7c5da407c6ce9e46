"""A result that is being edited: a job's, in memory, or a folder's, in its file."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fastapi import HTTPException

from hgf.compute.progress import collecting_notes
from hgf.data.result_columns import Record
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.files.paths import is_within
from hgf.inference.file_names import MEDIA_SUFFIXES
from hgf.results.reading import read_result
from hgf.results.result import Result
from hgf.writing.file_formats import FILE_FORMATS
from hgf.writing.saving import save_result

MEDIA_COLUMNS = ("media_folder", "media", "audio_clip")


class Document(ABC):
    """Each save gives it a new revision, so that one tab cannot write over another's edits."""

    def __init__(self) -> None:
        self._lock = threading.RLock()

    @abstractmethod
    def revision(self) -> str:
        """A name for its present state."""

    @abstractmethod
    def _read(self) -> Result: ...

    @abstractmethod
    def _write(self, result: Result) -> None: ...

    def read(self) -> tuple[Result, str]:
        """The result and its revision."""
        with self._lock, collecting_notes([]):  # Notes may quote words, which no log may hold.
            revision = self.revision()
            return self._read(), revision

    def save(self, rows: Sequence[Record], revision: str) -> str:
        """Take a person's `rows`, if they were made from the present `revision`. Gives the next."""
        with self._lock, collecting_notes([]):
            if revision != self.revision():
                raise HTTPException(409, "The result has changed. Fetch it, and edit it again.")
            self._write(_with_rows(self._read(), rows))
            return self.revision()

    def recordings(self, result: Result) -> list[Path | None]:
        """The file of each recording that the rows name, or None where it may not be opened."""
        return [None] * len(_named_recordings(result))

    def may_open_media(self, result: Result) -> bool:
        """Whether a model may open every file that the rows name."""
        return False


class JobDocument(Document):
    """A job's result, which is never stored."""

    def __init__(self, result: Result) -> None:
        super().__init__()
        self.result = result
        self.saves = 0

    def revision(self) -> str:
        return str(self.saves)

    def _read(self) -> Result:
        return self.result

    def _write(self, result: Result) -> None:
        self.result = result
        self.saves += 1


class FileDocument(Document):
    """The result at `path`. Neither it nor its recordings may lead outside `root`."""

    def __init__(self, path: Path, root: Path) -> None:
        super().__init__()
        self.path = path
        self.root = root

    def revision(self) -> str:
        if not (is_within(self.root, self.path) and self.path.is_file()):
            raise HTTPException(404, f"{self.path.name} is no longer in the folder.")
        facts = self.path.stat()
        return f"{facts.st_ino}-{facts.st_mtime_ns}-{facts.st_size}"

    def recordings(self, result: Result) -> list[Path | None]:
        paths = [self.path.parent / name for name in _named_recordings(result)]
        return [path if self._is_playable(path) else None for path in paths]

    def may_open_media(self, result: Result) -> bool:
        return all(is_within(self.root, path) for path in result.conversation.media_files())

    def _is_playable(self, path: Path) -> bool:
        is_media = path.suffix.lower() in MEDIA_SUFFIXES
        return is_media and is_within(self.root, path) and path.is_file()

    def _read(self) -> Result:
        if self.path.suffix.lower() not in FILE_FORMATS:
            raise UserError(f"Edits cannot be saved in {self.path.name}. Save it as CSV first.")
        return read_result(self.path)

    def _write(self, result: Result) -> None:
        save_result(result, FILE_FORMATS[self.path.suffix.lower()], self.path, keep_edits=False)


def _named_recordings(result: Result) -> list[str]:
    """In order of first use, which is how the page numbers them."""
    names: dict[str, None] = {}
    for turn in result.conversation.turns:
        folder, media, audio_clip = _links(turn)
        if media or audio_clip:
            names[f"{folder or '.'}/{media or audio_clip}"] = None
    return list(names)


def _links(turn: Turn) -> tuple[str, ...]:
    return tuple(turn.columns.get(column, "") for column in MEDIA_COLUMNS)


def _with_rows(old: Result, rows: Sequence[Record]) -> Result:
    """The `rows` as a result, with what only the `old` one knows: its name, folder and faces."""
    new = read_result(rows)
    turns = new.conversation.turns
    if not set(map(_links, turns)) <= set(map(_links, old.conversation.turns)):
        raise UserError("An edit cannot name another recording.")
    faces = {(turn.recording, turn.dialogue, turn.id): answer.face for turn, answer in old}
    answers = [
        replace(answer, face=faces.get((turn.recording, turn.dialogue, turn.id)))
        for turn, answer in new
    ]
    return replace(old, conversation=replace(old.conversation, turns=turns), answers=answers)
