"""Which of a table's columns seem to be ours, by their names and by what they hold."""

import difflib
import re
from collections.abc import Callable, Collection, Iterable, Sequence

from hgf.files.cells import SPLIT_NAMES, TIME, parse_label
from hgf.files.column_names import usual_names
from hgf.files.sheets import Row

COLUMNS = (
    "dialogue", "utterance", "speaker", "text", "media", "start", "end", "label", "split",
    "gender", "channel", "region", "face", "audio_clip", "group", "media_folder",
)  # fmt: skip
OURS = (*COLUMNS, "checked")  # An exported corpus needs no `checked`: its labels are all trusted.
REQUIRED = ("dialogue", "speaker")  # Of a corpus
IDS = ("dialogue", "utterance", "speaker", "group")
CUTS = ("start", "end", "channel")
# These are suggested, but unlike the usual names are never taken without being asked for.
OTHER_NAMES = {
    "dialogue": ("dialog", "conversation", "conv", "call", "meeting", "chat", "recording", "key"),
    "speaker": ("actor", "character", "participant", "who", "talker", "spk"),
    "start": ("begin", "onset", "from"),
    "end": ("stop", "offset", "to"),
    "text": ("transcript", "transcription", "sentence", "words"),
    "media": ("audio", "video", "file", "filename", "path", "wav"),
    "label": ("emotion", "sentiment"),
    "utterance": ("utt", "turn"),
    "gender": ("sex",),
}
PLACES = ("season", "episode", "session", "scene")  # Those that a table has name a dialogue.
TIMECODE = re.compile(r"(\d\d)[:;](\d\d)[:;](\d\d)[:;](\d\d)")  # The last part counts frames.
SPAN = re.compile(r"(\d[\d:.,]*) ?(?:-{1,2}>|[-–]) ?(\d[\d:.,]*)")
VAGUE_START = re.compile(r"time(?!span)|ts|offset|from")
SAMPLE = 50
MOST_SPEAKERS = 20


def usual_columns(rows: Sequence[Row], settled: Collection[str] = ()) -> dict[str, str]:
    """For each of our columns that the table lacks, the one with a usual name and fitting cells.

    Args:
        rows: One table's rows.
        settled: Names, of ours or of the table's, that the user has mapped.
    """
    columns = rows[0].columns
    free = [name for name in columns if name not in settled]
    fits: dict[str, Callable[[str], bool]] = {
        "text": lambda name: name != "utterance" or _mostly(rows, name, is_words),
        "start": lambda name: _holds_starts(rows, name),
        "end": lambda name: _mostly(rows, name, _is_time),
        "speaker": lambda name: _holds_speakers(rows, name),
        "dialogue": lambda name: all(row.cells.get(name) for row in rows),
    }
    found: dict[str, str] = {}
    for ours, fit in fits.items():
        if ours in (*columns, *settled):
            continue
        if ours == "end" and "start" not in (*columns, *settled, *found):
            continue
        fitting = list(filter(fit, usual_names(ours, free)))
        if ours == "speaker" and not any("speaker" in name for name in fitting):
            # Slack gives `username` only to bots, and `user` to everyone else.
            fitting.sort(key=lambda name: 2 * sum(name in row.cells for row in rows) < len(rows))
        if fitting:
            found[ours] = fitting[0]
            free.remove(fitting[0])
    return found


def guess_columns(rows: Sequence[Row], for_training: bool) -> dict[str, list[str]]:
    """For each of our columns that the table lacks, those to suggest for it.

    Args:
        rows: One table's rows.
        for_training: Whether it is a corpus, which has labels and needs its times only for media.
    """
    rows = rows[:SAMPLE]
    header = list(rows[0].columns)
    guessed: dict[str, list[str]] = {}
    if "text" not in header and "utterance" in header and _mostly(rows, "utterance", is_words):
        guessed["text"] = ["utterance"]
        header.remove("utterance")
    unknown = [name for name in header if name not in OURS]
    usual = usual_columns(rows)
    wanted = ["speaker", "text", "media", *CUTS]
    if for_training:
        wanted = ["dialogue", *wanted, "label", "split", "utterance", "gender"]
    for ours in wanted:
        has_media = not {"media", "audio_clip"}.isdisjoint([*header, *guessed])
        if ours in (*header, *guessed) or (ours in CUTS and for_training and not has_media):
            continue
        near = _near(ours, unknown)
        if ours in CUTS and not has_media:  # A date or a chat's channel cuts nothing.
            near = [name for name in near if _mostly(rows, name, _is_time)]
        if usual.get(ours) in unknown:
            near.append(usual[ours])
        if ours == "split":
            near += [name for name in unknown if _mostly(rows, name, _is_split)]
        near = near[:1]
        if ours == "dialogue":
            near = near or _named(unknown, PLACES, is_id=True)
        if near:
            guessed[ours] = near
            unknown = [name for name in unknown if name not in near]
    return {ours: guessed[ours] for ours in COLUMNS if ours in guessed}


def wordiest(rows: Sequence[Row], names: Iterable[str]) -> str | None:
    """Of these columns, the one that is most like speech, if any holds letters."""
    sizes = {}
    for name in names:
        cells = {row.cells.get(name, "") for row in rows[: 4 * SAMPLE]}
        sizes[name] = sum(len(re.findall(r"(?<!\S)[^\W\d_]{2}", cell)) for cell in cells)
    return max(sizes, key=sizes.__getitem__) if any(sizes.values()) else None


def like_speakers(rows: Sequence[Row], names: Iterable[str]) -> str | None:
    """The first of these columns that holds a few names, which come round again."""
    for name in names:
        cells = [row.cells.get(name, "") for row in rows[: 4 * SAMPLE]]
        are_few = 2 <= len(set(cells)) <= min(max(2, 0.75 * len(cells)), MOST_SPEAKERS)
        if are_few and all(cell[:1].isalpha() and _is_name(cell) for cell in cells):
            return name
    return None


def is_words(cell: str) -> bool:
    return " " in cell or cell.endswith(tuple(".?!…。？！"))


def _near(ours: str, unknown: Sequence[str]) -> list[str]:
    near = _named(unknown, [ours], ours in IDS)
    near += [name for name in unknown if name.startswith(ours) or ours in name.split("_")]
    near += difflib.get_close_matches(ours, unknown, cutoff=0.8)
    return near + _named(unknown, OTHER_NAMES.get(ours, ()), ours in IDS)


def _named(unknown: Sequence[str], words: Iterable[str], is_id: bool) -> list[str]:
    ends = ("", "_id", "id") if is_id else ("",)
    return [word + end for word in words for end in ends if word + end in unknown]


def _holds_starts(rows: Sequence[Row], name: str) -> bool:
    """A column such as `time` may be the time of day, unless it opens near zero or has an end."""
    if not _mostly(rows, name, _is_time):
        return False
    if not VAGUE_START.match(name) or usual_names("end", rows[0].columns):
        return True
    if usual_names("duration", rows[0].columns):
        return True
    return bool(re.match(r"[\[(]?(?:0+:)*\d\d?(?![\d:])", rows[0].cells.get(name, "")))


def _holds_speakers(rows: Sequence[Row], name: str) -> bool:
    """A `name` that only a few records have is a tool's or a file's, and not their speaker."""
    filled = sum(name in row.cells for row in rows)
    is_common = name != "name" or 2 * filled > len(rows)
    return is_common and _mostly(rows, name, _is_name)


def _mostly(rows: Sequence[Row], column: str, holds: Callable[[str], bool]) -> bool:
    cells = [row.cells[column] for row in rows if column in row.cells][:SAMPLE]
    return 2 * sum(map(holds, cells)) > len(cells)


def _is_name(cell: str) -> bool:
    return len(cell) <= 80 and not re.search(r"[?!。？！]$|\s\S+\s.*[a-z]{2}\.$", cell)


def _is_time(cell: str) -> bool:
    """Whether it could be a place in a recording, which a date is not."""
    cell = cell.strip("[]()")
    is_date = re.fullmatch(r"1\d{9}(?:\d{3})?(?:\.\d+)?", cell)  # Counted from 1970
    return not is_date and any(form.fullmatch(cell) for form in (TIME, TIMECODE, SPAN))


def _is_split(cell: str) -> bool:
    return parse_label(cell[:20]) in SPLIT_NAMES
