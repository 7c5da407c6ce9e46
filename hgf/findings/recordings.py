"""The results in some files and folders, as one list of recordings in which none is twice."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from hgf.compute.progress import note
from hgf.conversation.earlier_edits import is_same_conversation
from hgf.data.excerpts import is_excerpt
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.files.folders import walk
from hgf.files.paths import shared_folder, whole
from hgf.results.reading import read_result
from hgf.results.result import Answer, Result
from hgf.writing.run_record import COPIES

# Tables come first, since only they hold a user's own columns.
SUFFIXES = (".csv", ".xlsx", ".tsv", ".json", ".html", ".htm", ".vtt", ".eaf", ".textgrid")
NAMES_LISTED = 5
Content = TypeVar("Content")


@dataclass(frozen=True)
class Recording:
    """One recording's result.

    Args:
        name: What its `recording` column says. Or else, its file's path below the folder that
            all the inputs share, less the suffix.
        result: Its turns are in order of time, however a spreadsheet was sorted.
        path: The file that it was read from.
        is_whole_file: Whether that file holds nothing else.
    """

    name: str
    result: Result
    path: Path
    is_whole_file: bool = True


def read_recordings(given: Sequence[Path], dialogues: bool = False) -> list[Recording]:
    """Read results, and folders of them.

    Args:
        given: Each file that is named must be a result. A folder's other files are left out.
        dialogues: Whether each dialogue of a table counts as a recording.
    """
    by_name: dict[str, Recording] = {}
    for name, path, result in read_files(given, _read_whole_result):
        for recording in _split(name, path, result, dialogues):
            earlier = by_name.get(recording.name)
            by_name[recording.name] = _one_of(earlier, recording) if earlier else recording
    recordings = sorted(by_name.values(), key=lambda recording: recording.name)
    _note_copies(recordings)
    return recordings


def read_files(
    given: Sequence[Path], read: Callable[[Path], Content]
) -> list[tuple[str, Path, Content]]:
    """Each file's name, its path, and what `read` makes of it."""
    paths = _files_in(given)
    contents = {}
    left_out = []
    for path in paths:
        try:
            contents[path] = read(path)
        except UserError as error:
            is_spoilt = not isinstance(error, _Sample) and _was_a_result(path)
            if path in given or is_spoilt:  # Figures that lack a recording would be wrong.
                raise
            left_out.append(str(path))
    if not contents:
        raise UserError(f"{given[0]} holds no results. Make them with `hgf predict FOLDER -o OUT`.")
    if left_out:
        note(f"Left out, since they are not whole results: {listed(left_out)}.")
    root = shared_folder(given)
    return [
        (whole(path).relative_to(root).with_suffix("").as_posix(), path, content)
        for path, content in contents.items()
    ]


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - NAMES_LISTED:,} more" if len(names) > NAMES_LISTED else ""
    return ", ".join(names[:NAMES_LISTED]) + more


class _Sample(UserError):
    """A few turns of each recording must not pass for the recording."""


def _read_whole_result(path: Path) -> Result:
    result = read_result(path)
    if any(is_excerpt(turn.dialogue) for turn in result.conversation.turns):
        raise _Sample(f"{path} is a sample of turns. Give the results that it was drawn from.")
    return result


def _files_in(given: Sequence[Path]) -> list[Path]:
    paths = []
    for path in given:
        if not path.exists():
            raise UserError(f"{path} is neither a file nor a folder.")
        if not path.is_dir():
            paths.append(path)
            continue
        copies: list[Path] = []
        for folder, names in walk(path):
            if (folder / COPIES).exists() and folder != path:
                copies.append(folder)
            if not any(map(folder.is_relative_to, copies)):
                files = [folder / name for name in names if not name.startswith("~$")]
                paths += [file for file in files if file.suffix.lower() in SUFFIXES]
    return list({path.resolve(): path for path in paths}.values())


def _was_a_result(path: Path) -> bool:
    """Whether it has a result's column names, in UTF-8 or UTF-16."""
    content = path.read_bytes().replace(b"\0", b"")
    return all(word in content for word in (b"emotion", b"flags", b"p_"))


def _split(name: str, path: Path, result: Result, dialogues: bool) -> list[Recording]:
    rows: dict[str, list[tuple[Turn, Answer]]] = defaultdict(list)
    for turn, answer in result:
        own_name = turn.recording or name
        if dialogues and turn.dialogue:
            own_name += f"/{turn.dialogue}"
        rows[own_name].append((turn, answer))
    if name in rows and any(turn.recording for turn in result.conversation.turns):
        blank = [turn.text for turn, _ in rows[name] if not turn.recording]
        if blank:
            raise UserError(f"{path} names no recording for '{blank[0][:40]}'. Fill in that cell.")

    recordings = []
    for own_name, own in rows.items():
        if all(turn.start is not None for turn, _ in own):
            order = {turn.dialogue: 0 for turn, _ in own}
            order = {dialogue: number for number, dialogue in enumerate(order)}
            own.sort(key=lambda row: (order[row[0].dialogue], row[0].start))
        conversation = replace(result.conversation, turns=[turn for turn, _ in own], name=own_name)
        part = Result(conversation, [answer for _, answer in own])
        recordings.append(Recording(own_name, part, path, is_whole_file=len(rows) == 1))
    return recordings


def _one_of(first: Recording, second: Recording) -> Recording:
    """Two files hold a recording of one name, as its table and its page do."""
    if _labelled_words(first) == _labelled_words(second):
        return min(first, second, key=_format_rank)
    worked_on = [recording for recording in (first, second) if _has_edits(recording)]
    turns = first.result.conversation.turns, second.result.conversation.turns
    if len(worked_on) == 1 and is_same_conversation(*turns):
        note(f"{first.name} is in two files. {worked_on[0].path} is used, since it has edits.")
        return worked_on[0]
    raise UserError(
        f"{first.path} and {second.path} both hold {first.name}, and they differ. Give just one."
    )


def _format_rank(recording: Recording) -> int:
    suffix = recording.path.suffix.lower()
    return SUFFIXES.index(suffix) if suffix in SUFFIXES else len(SUFFIXES)


def _labelled_words(recording: Recording) -> list[tuple[object, ...]]:
    return [
        (turn.speaker, turn.text.split(), turn.trusted_label, answer.emotion)
        for turn, answer in recording.result
    ]


def _has_edits(recording: Recording) -> bool:
    return any(turn.trusted_label or turn.edited for turn in recording.result.conversation.turns)


def _note_copies(recordings: Sequence[Recording]) -> None:
    """A browser saves a second download as `call (1).html`, which looks like another recording."""
    first_with: dict[int, str] = {}
    copies = []
    for recording in recordings:
        words = hash(tuple((turn.start, turn.text) for turn in recording.result.conversation.turns))
        if first_with.setdefault(words, recording.name) != recording.name:
            copies.append(f"{recording.name} as {first_with[words]}")
    if copies:
        note(f"These have the same words, and each is counted: {listed(copies)}. Remove any copy.")
