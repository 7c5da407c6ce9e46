"""A name and then a time over each paragraph, as Otter, Rev and today's Teams write them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from hgf.data.turn import Turn
from hgf.transcripts.names import could_be_name_line, looks_like_name, prefix_of
from hgf.transcripts.source import Source
from hgf.transcripts.timing import timed
from hgf.transcripts.typed import CLOCK, paragraphs, text_head, text_lines

NAME = r"(?P<name>[^:\[]{0,80}?)"
HEADERS = (
    re.compile(rf"{NAME}(?P<gap>^|\s+|\s[-–|•·]\s)(?P<time>{CLOCK})(?P<words>)"),  # Ann  0:01
    # Ann (00:01): words
    re.compile(rf"{NAME}:?\s*(?P<gap>[\[(])(?P<time>{CLOCK})[\])]:?\s*(?P<words>.*)"),
)
NOTICE = re.compile(r"Transcribed by https://otter\.ai|.{1,80} (?:started|stopped) transcription")
NOBODY = "Unknown Speaker"


def recognises(source: Source) -> bool:
    lines = text_head(source)
    headers = _headers(lines)
    named = [number for number, header in headers.items() if header["name"]]
    # A stray stamp in a file of `Name: words` is no header.
    prefixed = sum(bool(prefix_of(line)[0]) for n, line in enumerate(lines) if n not in headers)
    is_signed = any(map(NOTICE.fullmatch, [*lines[:10], *lines[-1:]]))
    is_habit = (len(named) > 1 or named == [0]) and len(named) > prefixed
    is_habit = is_habit and 10 * len(named) >= len(headers) and 4 * named[0] <= len(lines) + 40
    return bool(headers) and (is_signed or is_habit)


def read(source: Source) -> list[Turn]:
    return paragraphs(source, _entries([s for s in text_lines(source) if not NOTICE.fullmatch(s)]))


def _entries(lines: Sequence[str]) -> Iterator[Turn | str]:
    headers, speaker = _headers(lines), ""
    for number, line in enumerate(lines):
        if header := headers.get(number):
            speaker = header["name"].strip() or speaker
            yield timed(Turn("", speaker=speaker.removeprefix(NOBODY)), header["time"])
        yield header["words"] if header else line


def _headers(lines: Sequence[str]) -> dict[int, re.Match[str]]:
    """By line. Words that happen to end in a time, such as `See you at 10:30`, are none."""
    found = {
        number: match
        for number, line in enumerate(lines)
        if ":" in line and (match := HEADERS[0].fullmatch(line) or HEADERS[1].fullmatch(line))
    }
    counts = Counter(match["name"] for match in found.values())

    def is_header(number: int, match: re.Match[str]) -> bool:
        name = match["name"]
        is_set_off = len(match["gap"]) > 1 or match["gap"] == "\t"
        if not name or is_set_off:
            return True
        has_words = match["words"] or (number + 1 < len(lines) and number + 1 not in found)
        is_name = looks_like_name(name) or (counts[name] > 1 and match["gap"] in "[(")
        return bool(has_words) and is_name and could_be_name_line(name.rstrip("."))

    return {number: match for number, match in found.items() if is_header(number, match)}
