"""Text with a time before its turns: `[00:00:06] Name: words`, or the time on a line of its own."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hgf.data.turn import Turn
from hgf.transcripts.names import NameSplitter, are_name_lines, name_splitter, prefix_of
from hgf.transcripts.sounds import bracketed_speaker
from hgf.transcripts.source import Source
from hgf.transcripts.timing import timed
from hgf.transcripts.typed import CLOCK, checked, text_head, under_headers, unmarked, unwrapped

STAMP = re.compile(
    rf"(?P<open>[\[(])?(?P<start>{CLOCK})(?: ?[-–] ?(?P<end>{CLOCK}))?"
    r"(?(open)[\])]:?|(?:$|:?\s(?![AaPp]\.?[Mm]\b)))\s*(?:[-–|]\s+)?(?P<words>.*)"
)


def recognises(source: Source) -> bool:
    """A line may also open with a time of day, as in `10:30 suits me`."""
    lines = text_head(source)
    stamps = [match for match in map(STAMP.fullmatch, lines) if match]
    sure = [match for match in stamps if _is_sure(match)]
    is_early = any(map(STAMP.fullmatch, lines[: 3 + len(lines) // 2]))
    opens = bool(sure) and (sure[0].string == lines[0] or bool(sure[0]["open"]))
    return is_early and (opens or len(sure) > 1 or 2 * len(stamps) > len(lines))


def read(source: Source) -> list[Turn]:
    return read_stamped(source, list(unwrapped(source.lines, is_whole=_is_bare_stamp)))


def read_stamped(source: Source, lines: Sequence[str]) -> list[Turn]:
    """A line with neither a stamp nor a name continues the turn before it."""
    blocks = under_headers(source, _entries(lines))
    spoken = [words for _, words in blocks if words]
    if are_name_lines([words[0].rstrip(":") for words in spoken if words[1:]], len(spoken)):
        turns = [_under_name(stamp, words) for stamp, words in blocks]
    else:
        split = name_splitter(
            [s for words in spoken for n, s in enumerate(words) if not n or prefix_of(s)[0]]
        )
        turns = source.limited(_turns(blocks, split))
    return checked(source, turns)


def _is_bare_stamp(line: str) -> bool:
    stamp = STAMP.fullmatch(line)
    return bool(stamp and not stamp["words"])


def _is_sure(stamp: re.Match[str]) -> bool:
    is_set_off = stamp["open"] or not stamp["words"] or prefix_of(stamp["words"])[0]
    return bool(is_set_off) or stamp["start"].count(":") > 1


def _entries(lines: Sequence[str]) -> Iterator[Turn | str]:
    stamps = list(map(STAMP.fullmatch, lines))
    is_habit = 2 * sum(bool(stamp and stamp["words"]) for stamp in stamps) > len(lines)
    stamps = [stamp if stamp and (is_habit or _is_sure(stamp)) else None for stamp in stamps]
    first = next((n for n, stamp in enumerate(stamps) if stamp), 0)
    later = {
        prefix_of(stamp["words"] if stamp else line)[0]
        for stamp, line in zip(stamps[first:], lines[first:], strict=True)
    }
    # Above the first stamp, the heading ends where one of the speakers speaks.
    opening = next((n for n in range(first) if prefix_of(lines[n])[0] in later - {""}), None)
    for number, (stamp, line) in enumerate(zip(stamps, lines, strict=True)):
        if number == opening:
            yield Turn("", 0.0)
        if stamp:
            yield timed(Turn(""), stamp["start"], stamp["end"])
        if words := unmarked(stamp["words"]) if stamp else line:
            yield words


def _under_name(stamp: Turn, words: Sequence[str]) -> Turn:
    name, said = (words[0].rstrip(":"), words[1:]) if words[1:] else ("", words)
    return replace(stamp, speaker=name, text=" ".join(said))


def _turns(blocks: Sequence[tuple[Turn, list[str]]], split: NameSplitter) -> Iterator[Turn]:
    speaker = ""
    for stamp, lines in blocks:
        parts: list[tuple[str, list[str]]] = []
        for line in lines:
            name, words = split(line)
            name, words = (name, words) if name else bracketed_speaker(line)
            if parts and not name:
                parts[-1][1].append(line)
            else:
                speaker = name or speaker
                parts.append((speaker, [words]))
        if len(parts) > 1:
            stamp = replace(stamp, end=None)
        yield from [replace(stamp, speaker=s, text=" ".join(said)) for s, said in parts] or [stamp]
