"""SRT and WebVTT. A cue is a turn, or several if it changes speaker.

pysubs2 drops voice tags, and runs cue ids and notes into the cue before.
"""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import Path

from hgf.data.schema import Seconds
from hgf.errors import UserError
from hgf.files.cells import parse_time
from hgf.transcripts.names import NameSplitter, name_splitter
from hgf.transcripts.turn import Turn

ARROW = re.compile(r"\s*(\d\S{0,20}?)\s*(?:-{1,3}>|[–—]>|→)\s*(\S+)")
VOICE = re.compile(r"<v(?:\.[\w.-]+)?\s([^<>]*)>", re.IGNORECASE)
# Only the markup that these formats have, so that `<laughs>` and `a < b` stay as words
STYLING = re.compile(
    r"</?(?:[biuc]|v|ruby|rt)(?:\.[\w.-]+)?>|</?(?:font|lang)\b[^<>]*>|<\d[\d:.]+>|\{\\[^{}]*\}",
    re.IGNORECASE,
)
NEW_SPEAKER = re.compile(r"(?:>>+|[-–—](?![-\d]))\s*")
ENTITY = re.compile(r"&(?:\w+|#\w+);")


@dataclass
class Cue:
    start: Seconds
    end: Seconds
    lines: list[str] = field(default_factory=list)


def has_cues(lines: Sequence[str]) -> bool:
    return any(map(_timing, lines))


def read_subtitles(path: Path, lines: Sequence[str]) -> list[Turn]:
    cues = [cue for cue in _cues(path, [line.strip() for line in lines]) if cue.lines]
    voiced = any(VOICE.search(line) for cue in cues for line in cue.lines)
    openings = [_unmarked(_plain(cue.lines[0]))[1] for cue in cues]
    split = None if voiced else name_splitter(openings)
    return [turn for cue in cues for turn in _share_time(cue, _turns(cue, split))]


def _timing(line: str) -> re.Match[str] | None:
    match = ARROW.match(line)
    return match if match and ":" in match[1] else None


def _cues(path: Path, lines: Sequence[str]) -> Iterator[Cue]:
    places = [n for n, line in enumerate(lines) if _timing(line)]
    is_vtt = any(line.upper().startswith("WEBVTT") for line in lines[: places[0]])
    for place, following in zip(places, [*places[1:], None], strict=True):
        cue, block = _timed(path, place + 1, lines[place]), lines[place + 1 : following]
        # Some editors double every line end. A gap then tells nothing.
        block = block[1::2] if len(block) > 1 and not any(block[::2]) else block
        # The next cue's number, or in WebVTT any id after a gap
        if following and block and (block[-1].isdecimal() or (is_vtt and "" in block[-2:-1])):
            block = block[:-1]
        in_note = False
        for number, line in enumerate(block):
            if "-->" in line and re.search(r"\d:\d\d", line) and not in_note:
                raise UserError(f"{path}: the times in '{line[:60]}' cannot be read.")
            if number and not block[number - 1]:
                in_note = is_vtt and line.startswith(("NOTE", "STYLE", "REGION", "WEBVTT"))
            if line and not in_note:
                cue.lines.append(line)
        yield cue


def _timed(path: Path, number: int, line: str) -> Cue:
    match = _timing(line)
    assert match
    try:
        # 00:00:01:500 is a common slip for 00:00:01,500.
        start, end = (parse_time(re.sub(r"(:\d\d):(\d{3})$", r"\1.\2", t)) for t in match.groups())
    except ValueError:
        raise UserError(
            f"{path}, line {number}: write its times like 00:01:02,500 --> 00:01:04,000."
        ) from None
    if end < start:
        raise UserError(f"{path}, line {number}: the cue ends before it starts.")
    return Cue(start, end)


def _turns(cue: Cue, split: NameSplitter | None) -> list[Turn]:
    turns: list[Turn] = []
    marked = sum(_unmarked(_plain(line))[0] for line in cue.lines[1:])
    for number, line in enumerate(cue.lines):
        before, *voiced = VOICE.split(line)
        words, name, is_new = _plain(before), "", False
        if number or marked or words.startswith(">>"):
            is_new, words = _unmarked(words)
        if split:
            name, rest = split(_unmarked(words)[1])
            # In a wrapped line, only a capital marks a name.
            wrapped = number and not is_new and name[:1].islower()
            name, words = (name, rest) if name and not wrapped else ("", words)
        if turns and not (is_new or name):
            turns[-1] = replace(turns[-1], text=f"{turns[-1].text} {words}".strip())
        elif words or name:
            turns.append(Turn(words, speaker=name))
        turns += [
            Turn(_plain(said), speaker=_plain(voice))
            for voice, said in zip(voiced[::2], voiced[1::2], strict=True)
        ]
    return turns


def _unmarked(line: str) -> tuple[bool, str]:
    mark = NEW_SPEAKER.match(line)
    return (True, line[mark.end() :]) if mark else (False, line)


def _plain(line: str) -> str:
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), STYLING.sub("", line)).strip()


def _share_time(cue: Cue, turns: Sequence[Turn]) -> Iterator[Turn]:
    """Speakers in one cue get its time in proportion to their words."""
    marks = list(accumulate((len(turn.text) + 1 for turn in turns), initial=0))
    times = [round(cue.start + (cue.end - cue.start) * n / max(1, marks[-1]), 6) for n in marks]
    flags = ("time_estimated",) if len(turns) > 1 else ()
    for turn, start, end in zip(turns, times, times[1:], strict=False):
        yield replace(turn, start=start, end=end, flags=flags)
