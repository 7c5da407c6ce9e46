"""What the dialects share that are typed or pasted as text, with or without Markdown."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from hgf.compute.progress import note
from hgf.data.turn import Turn
from hgf.files.text import printable
from hgf.transcripts.source import Source

TEXT_SUFFIXES = ("", ".txt", ".text", ".md", ".docx", ".lrc")
CLOCK = r"\d{1,3}(?::\d\d){1,2}(?:[.,]\d{1,6})?"
BULLET = re.compile(r"(?:[-*•]|>>?)\s+")
HEADING = re.compile(r"#{1,6}\s+")
MARKDOWN = re.compile(
    r"(?<![\w*])\*\*(?!\*)|(?<!\*)\*\*(?![\w*])|\\(?=[-_*#.!+\[\]()<>])|<!--[^<>]*-->|\{#[^{}]*\}"
)
LOOSE_STAMP = re.compile(rf"\[{CLOCK}\]|\(\d{{1,2}}:\d\d:\d\d\)")
ODD = re.compile(
    r"\d:\d\d[:.]\d\d|^\W?\d{1,3}:\d\d|[\[(]\d{1,3}:\d\d|\d\s?--?>\s?\d|^\d{1,2}/\d{1,2}/\d\d"
    r"|</\w+>|<[?!]\w|<\w+ \w+=|\{\\|^\{\d+\}|\w\":\s?[\"\[{\d]|\d seconds?\d"
)
FIGURES = re.compile(r"\d[.,]\d+s?[\s,;-]{1,3}\d+[.,]\d|\d\t\d")
TIME_OF_DAY = re.compile(r"\d\d?:\d\d(?!:)")
ODD_SHARE = 0.2


def unmarked(line: str) -> str:
    """Without Markdown, or a list's bullet."""
    line = MARKDOWN.sub("", line).strip()
    lead = HEADING.match(line) or BULLET.match(line)
    return line[lead.end() :] if lead else line


def text_lines(source: Source) -> Iterator[str]:
    """Those that are not blank."""
    return filter(None, map(unmarked, source.lines))


def unwrapped(lines: Iterable[str], is_whole: Callable[[str], object]) -> Iterator[str]:
    """As `text_lines`, with a line that is indented under another joined to it."""
    parts: list[str] = []
    margin = 0
    for line in lines:
        words, indent = unmarked(line), len(line) - len(line.lstrip())
        if words and parts and indent > margin + 1 and not is_whole(parts[0]):
            parts.append(words)
        elif words:
            yield from [" ".join(parts)] if parts else []
            parts, margin = [words], indent
    yield from [" ".join(parts)] if parts else []


def text_head(source: Source) -> list[str]:
    return list(filter(None, map(unmarked, source.head)))


def under_headers(source: Source, entries: Iterable[Turn | str]) -> list[tuple[Turn, list[str]]]:
    """Each header, given as a turn with no words, and the lines up to the next one."""

    def blocks() -> Iterator[tuple[Turn, list[str]]]:
        above: list[str] = []
        lines = above
        for entry in entries:
            if isinstance(entry, str):
                lines.append(entry)
            else:
                yield entry, (lines := [])
        note_heading(source, above)

    return source.limited(blocks())


def paragraphs(source: Source, entries: Iterable[Turn | str]) -> list[Turn]:
    """A turn for each header, whose words are all the lines under it."""
    blocks = under_headers(source, entries)
    return checked(source, [replace(header, text=" ".join(lines)) for header, lines in blocks])


def note_heading(source: Source, lines: Sequence[str]) -> None:
    if lines:
        count = "1 line" if len(lines) == 1 else f"{len(lines):,} lines"
        note(f"{source.path}: left out a heading of {count}, from '{printable(lines[0][:40])}'.")


def checked(source: Source, turns: Sequence[Turn]) -> list[Turn]:
    """Without stray stamps. A file whose words are still full of them is of a kind not known."""
    turns = [replace(turn, text=LOOSE_STAMP.sub(" ", turn.text)) for turn in turns]
    odd = [found for turn in turns if (found := _oddity(turn))]
    if len(odd) >= max(ODD_SHARE * len(turns), min(2, len(turns)), 1):
        lines = enumerate(source.lines, start=1)
        number, line = next(((n, s) for n, s in lines if odd[0] in s), (1, source.lines[0]))
        raise source.error(
            number,
            f"'{line.strip()[:60]}' holds times or markup, as much of the file does, in a layout "
            "that hgf does not know. Export SRT or WebVTT, or write lines as `Name: words`.",
        )
    return [replace(turn, text=" ".join(turn.text.split())) for turn in turns]


def _oddity(turn: Turn) -> str:
    """Someone who is named may well speak of prices or a time of day, but no name holds them."""
    text = turn.text.strip()
    is_known = turn.speaker or turn.start is not None
    found = None if is_known and TIME_OF_DAY.match(text) else ODD.search(text)
    unowned = turn.speaker if is_known else text
    found = found or ODD.search(unowned) or FIGURES.search(unowned) or TIME_OF_DAY.search(unowned)
    return found[0] if found else ""
