"""Turns from subtitle cues of any format. A cue is a turn, or several if it changes speaker."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from hgf.data.schema import Seconds
from hgf.data.turn import Turn
from hgf.files.text import note_left_out
from hgf.transcripts.names import NameSplitter, name_splitter
from hgf.transcripts.sounds import ROLE, SOUND, bracketed_speaker, has_words, without_sounds
from hgf.transcripts.source import Source
from hgf.transcripts.timing import share_time, timed, without_lingering

VOICE = re.compile(r"<v(?:\.[\w.-]+)?\s([^<>]*)>", re.IGNORECASE)
LINE_BREAK = re.compile(r"<br\s*/?>|\\N", re.IGNORECASE)
# Only the markup that subtitles have, so that `<laughs>` and `a < b` stay as words
STYLING = re.compile(
    r"</?(?:[biucsvp]|ruby|rt|em|strong)(?:\.[\w.-]+)?>|</?(?:font|lang|span|div)\b[^<>]*>"
    r"|<\|[\w.]+\|>|<\d[\d:.]+>|\{\\[^{}]*\}|\{/?[biu]\}|[\u200e\u200f\u202a-\u202e]",
    re.IGNORECASE,
)
NEW_SPEAKER = re.compile(r"(?:>>+|[-–—](?![-\d]))\s*")
NEXT_CHEVRONS = re.compile(r" (?=>>|&gt;&gt;)")
NEXT_DASH = re.compile(r"(?<=[.?!]) (?=- ?[^\W\d])")
ENTITY = re.compile(r"&(?:\w+|#\w+);")
NO_GAP: Seconds = 0.05


@dataclass(frozen=True)
class Cue:
    """The lines that are on screen together."""

    slot: Turn  # Its times, flags and any speaker, with no words
    lines: Sequence[str]


def cue_at(start: object, end: object, lines: Iterable[str], speaker: str = "") -> Cue:
    """A cue with these times, as its file spells them."""
    parts = (part.strip() for line in lines for part in LINE_BREAK.split(line))
    return Cue(timed(Turn("", speaker=speaker), start, end), list(filter(None, parts)))


def cues_under(source: Source, entries: Iterable[Turn | str]) -> Iterator[Cue]:
    """A cue for each slot among `entries`, with the lines up to the next slot."""
    above: list[str] = []
    lines = above
    for entry in entries:
        if isinstance(entry, str):
            lines.append(entry)
        else:
            lines = []
            yield Cue(entry, lines)
    note_left_out(source.path, above)


def turns_of_cues(source: Source, given: Iterable[Cue]) -> list[Turn]:
    """The speech in these cues, without styling, sounds or the repeats of rolling captions."""
    cues = source.limited(_unrolled(_unhighlighted(cue for cue in given if cue.lines)))
    voiced = any(cue.slot.speaker or any(map(VOICE.search, cue.lines)) for cue in cues)
    split = None if voiced else _splitter(list(filter(None, map(_opening, cues))))
    return without_lingering([turn for cue in cues for turn in _in_slot(cue, _turns(cue, split))])


def _splitter(openings: Sequence[str]) -> NameSplitter:
    """Split a name from its words, whether a colon or brackets set it off.

    In a file that seldom names anybody, one `[SARCASTIC]` is a manner of speaking.
    """
    by_colon = name_splitter(openings)
    labels = Counter(bracketed_speaker(line)[0] for line in openings)
    is_habit = labels.total() - labels[""] > labels[""]

    def split(line: str) -> tuple[str, str]:
        name, words = by_colon(line)
        if name:
            return name, words
        name, words = bracketed_speaker(line)
        is_manner = name.isupper() and labels[name] < 2 and not ROLE.fullmatch(name.lower())
        return ("", line) if is_manner and not is_habit else (name, words)

    return split


def _opening(cue: Cue) -> str:
    """The cue's first line of speech."""
    return next(filter(has_words, (_unmarked(_plain(line))[1] for line in cue.lines)), "")


def _follows(before: Cue, cue: Cue) -> bool:
    end, start = before.slot.end, cue.slot.start
    return end is not None and start is not None and abs(start - end) < NO_GAP


def _unhighlighted(cues: Iterable[Cue]) -> Iterator[Cue]:
    """Whisper's `--highlight_words` repeats a cue for each word, which it underlines."""
    held = None
    underlined = False
    for cue in cues:
        underlines = any("<u>" in line for line in cue.lines)
        is_copy = held and (cue == held or ((underlined or underlines) and _follows(held, cue)))
        if held and is_copy and _words(held) == _words(cue):
            held = replace(held, slot=replace(held.slot, end=cue.slot.end))
            underlined = True
            continue
        if held:
            yield held
        held = cue
        underlined = underlines
    if held:
        yield held


def _unrolled(cues: Iterable[Cue]) -> Iterator[Cue]:
    """Rolling captions repeat the lines that are still on screen, and hold them for an instant."""
    before = None
    for cue in cues:
        old = 0
        if before and _follows(before, cue):
            is_hold = (cue.slot.end or 0) - (cue.slot.start or 0) < NO_GAP
            shown = _words(before)
            lines = _words(cue)
            counts = range(1, min(len(shown), len(lines) - (not is_hold), 4) + 1)
            old = max((n for n in counts if shown[-n:] == lines[:n]), default=0)
        if cue.lines[old:]:
            yield replace(cue, lines=cue.lines[old:])
        before = cue


def _words(cue: Cue) -> list[str]:
    """The cue's plain lines, each with its voice, so that two people may say the same thing."""
    return [cue.slot.speaker + _plain(line) for line in cue.lines]


def _turns(cue: Cue, split: NameSplitter | None) -> list[Turn]:
    parts: list[tuple[str, list[str]]] = []  # A speaker, and that speaker's lines
    lines = (part for line in cue.lines for part in _by_speaker(line))
    for number, line in enumerate(lines):
        before, *voiced = VOICE.split(line)
        is_new, words = _unmarked(_plain(before))
        name, words = _named(words, split, is_wrapped=bool(number and not is_new))
        if parts and not (is_new or name):
            parts[-1][1].append(words)
        else:
            parts.append((name or cue.slot.speaker, [words]))
        pairs = zip(voiced[::2], voiced[1::2], strict=True)
        parts += [(_plain(voice), [_plain(said)]) for voice, said in pairs]
    turns = (Turn(without_sounds(" ".join(lines).strip()), speaker=name) for name, lines in parts)
    return [turn for turn in turns if has_words(turn.text)]


def _by_speaker(line: str) -> list[str]:
    """`>>` marks a new speaker anywhere, and so does a dash in a line that opens with one."""
    return (NEXT_DASH if _plain(line).startswith("-") else NEXT_CHEVRONS).split(line)


def _named(line: str, split: NameSplitter | None, is_wrapped: bool) -> tuple[str, str]:
    if not split:
        return "", line
    name, words = split(line)
    name = without_sounds(name) if SOUND.search(name) and has_words(name) else name
    # In a wrapped line, only a capital marks a name.
    return ("", line) if is_wrapped and line[:1].islower() else (name, words)


def _unmarked(line: str) -> tuple[bool, str]:
    mark = NEW_SPEAKER.match(line)
    return (True, line[mark.end() :]) if mark else (False, line)


def _plain(line: str) -> str:
    unescaped = ENTITY.sub(lambda entity: html.unescape(entity[0]), STYLING.sub("", line))
    return unescaped.strip(" \t\xa0\u200e\u200f")


def _in_slot(cue: Cue, turns: Sequence[Turn]) -> list[Turn]:
    placed = [replace(cue.slot, text=turn.text, speaker=turn.speaker) for turn in turns]
    if len(placed) < 2 or cue.slot.start is None or cue.slot.end is None:
        return placed
    return share_time([t.flagged("time_estimated") for t in placed], cue.slot.start, cue.slot.end)
