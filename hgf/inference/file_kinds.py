"""What each file in a folder is: a recording, a transcript, an earlier result, or none of those."""

import os
import re
from collections.abc import Collection, Sequence
from enum import Enum, auto
from pathlib import Path

from hgf.compute.progress import collecting_notes
from hgf.conversation.from_transcript import Transcript, read_transcript
from hgf.conversation.options import ReadOptions
from hgf.conversation.recording import TABLE_SUFFIXES, TEXT_SUFFIXES
from hgf.files.paths import is_within, whole
from hgf.inference.file_names import MEDIA_SUFFIXES, NOT_A_TRANSCRIPT
from hgf.writing.run_record import COPIES, RECORD, RunRecord

# Only these can be a result, or name media files of their own.
WORTH_A_LOOK = (*TABLE_SUFFIXES, ".json", ".jsonl", ".vtt", ".eaf", ".textgrid", ".html", ".htm")
BACKUP = re.compile(r"\.old\d+")
OUTSIDE = "it leads outside the folder"


class Kind(Enum):
    recording = auto()
    transcript = auto()
    rttm = auto()
    result = auto()
    other = auto()


class Survey:
    """Every file that was given or found. Each is looked at once.

    Args:
        given: Files and folders. A file that is named is an input, whatever it is.
        options: How to read a table, to see which media it names.
        within: A folder outside which nothing may be opened.
    """

    def __init__(self, given: Sequence[Path], options: ReadOptions, within: Path | None) -> None:
        self.options = options
        self.within = within
        self.named = {whole(path) for path in given if not path.is_dir()}
        # All of these are keyed by the whole path.
        self._found: dict[Path, tuple[Path, Kind]] = {}
        self._reasons: dict[Path, str] = {}
        self._clips: dict[Path, tuple[Path, ...]] = {}
        self._records: dict[Path, Collection[str]] = {}
        for path in given:
            if path.is_dir():
                self.walk(path)
            else:
                self.kind_of(path)

    def walk(self, top: Path) -> None:
        """Look at all of a folder but its hidden files, such as `._` stubs."""

        def refused(error: OSError) -> None:
            self.leave_out(Path(error.filename), f"it cannot be opened ({error.strerror})")

        seen = set()
        for name, subfolders, names in os.walk(top, onerror=refused, followlinks=True):
            folder = Path(name)
            if not is_within(self.within, folder):
                self.leave_out(folder, OUTSIDE)
            elif folder.resolve() in seen:
                self.leave_out(folder, "a folder that is read already")
            elif COPIES in names:
                self.leave_out(folder, "a summary's copies of results")
            if self.is_left_out(folder):
                subfolders.clear()
                continue
            seen.add(folder.resolve())
            subfolders[:] = sorted(sub for sub in subfolders if not sub.startswith("."))
            for file_name in sorted(names):
                if not file_name.startswith("."):
                    self.kind_of(folder / file_name)

    def kind_of(self, path: Path) -> Kind:
        if whole(path) not in self._found:
            self._found[whole(path)] = path, self._examine(path)
        return self._found[whole(path)][1]

    def all_of(self, kind: Kind) -> list[Path]:
        return [path for path, its_kind in self._found.values() if its_kind is kind]

    def clips_of(self, table: Path) -> tuple[Path, ...]:
        return self._clips.get(whole(table), ())

    def is_named(self, path: Path) -> bool:
        return whole(path) in self.named

    def leave_out(self, path: Path, reason: str) -> Kind:
        self._found.setdefault(whole(path), (path, Kind.other))
        self._reasons[whole(path)] = reason
        return Kind.other

    def is_left_out(self, path: Path) -> bool:
        return whole(path) in self._reasons

    def left_out(self, used: Collection[Path]) -> dict[Path, str]:
        """Each file that is neither `used` nor a result, with the reason."""
        reasons = {}
        for key, (path, kind) in self._found.items():
            if key not in used and kind is not Kind.result:
                reasons[path] = self._reasons.get(key, "it belongs to no recording that was given")
        return reasons

    def _examine(self, path: Path) -> Kind:
        suffix = path.suffix.lower()
        if not is_within(self.within, path):
            return self.leave_out(path, OUTSIDE)
        if suffix == ".rttm":
            kind = Kind.rttm
        else:
            kind = Kind.transcript if suffix in TEXT_SUFFIXES else Kind.recording
        if self.is_named(path):
            self._look_into(path)
            return kind

        if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises where it may not look)
            return self.leave_out(path, "a broken link, or not a plain file")
        if BACKUP.fullmatch(suffix):
            return self.leave_out(path, "a backup")
        if NOT_A_TRANSCRIPT.search(path.name):
            return self.leave_out(path, "another program's own file")
        if kind is Kind.recording and suffix not in MEDIA_SUFFIXES:
            return self.leave_out(path, "not named like a recording or a transcript")
        if kind is Kind.transcript:
            if self._is_recorded(path):
                return Kind.result
            transcript = self._look_into(path)
            if transcript and transcript.result_rows is not None:
                return Kind.result
            if not all(is_within(self.within, clip) for clip in self.clips_of(path)):
                return self.leave_out(path, "it names media outside the folder")
        return kind

    def _is_recorded(self, path: Path) -> bool:
        """Whether a folder run wrote it. The subtitles that hgf 0.2 wrote bear no other sign."""
        path = whole(path)
        for folder in path.parents:
            if folder not in self._records:
                may_look = is_within(self.within, folder / RECORD)
                self._records[folder] = RunRecord(folder).entries if may_look else ()
            if (
                self._records[folder]
                and path.relative_to(folder).as_posix() in self._records[folder]
            ):
                return True
        return False

    def _look_into(self, path: Path) -> Transcript | None:
        """Read it, and note which media files it names."""
        if path.suffix.lower() not in WORTH_A_LOOK:
            return None
        transcript = read_quietly(path, self.options)
        names = set()
        for turn in transcript.turns if transcript else ():
            names |= {clip.path for clip in (turn.audio, turn.video) if clip}
        self._clips[whole(path)] = tuple(map(Path, sorted(names)))
        return transcript


def read_quietly(path: Path, options: ReadOptions) -> Transcript | None:
    """None if it cannot be read. Its fault and its notes are told when its own turn comes."""
    try:
        with collecting_notes([]):
            return read_transcript(path, options)
    except Exception:
        return None
