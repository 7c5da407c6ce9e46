"""A typed transcript with no times: one turn to a line, as `Name: words`."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.transcripts.names import could_be_name_line, looks_like_name, prefix_of, with_names
from hgf.transcripts.sounds import bracketed_speaker
from hgf.transcripts.source import Source
from hgf.transcripts.typed import HEADING, TEXT_SUFFIXES, checked, note_heading, unwrapped

DETAILS = {"title", "date", "time", "duration", "location", "participants", "attendees", "source"}
MOSTLY = 0.75
TABLE_HEADER = re.compile(r'(?:"?\w+"?[,;\t])+"?text"?(?:[,;\t]"?\w+"?)*', re.IGNORECASE)


def recognises(source: Source) -> bool:
    return source.suffix in TEXT_SUFFIXES


def read(source: Source) -> list[Turn]:
    if source.head and TABLE_HEADER.fullmatch(source.head[0]):
        raise UserError(f"{source.path} is a table. Name it .csv, so that it is read as one.")
    spoken = (line for line in source.lines if not HEADING.match(line))
    lines = list(unwrapped(spoken, is_whole=lambda _: False))
    paragraphs = source.limited(_paragraphs(_with_colons(lines)))
    turns = checked(source, with_names([Turn(" ".join(parts)) for parts in paragraphs]))
    return _below_heading(source, turns)


def _with_colons(lines: Sequence[str]) -> Sequence[str]:
    """Most lines may set a name off in another way: on its own line, in brackets or by a tab."""
    alternate = lines[::2]
    names = set(filter(looks_like_name, filter(could_be_name_line, alternate)))
    if 1 < len(names) < len(alternate) and names.issuperset(alternate):
        return [f"{line}:" if line in names else line for line in lines]
    for split in (bracketed_speaker, _before_tab):
        parts = list(map(split, lines))
        if 2 * sum(bool(name) for name, _ in parts) > len(lines):
            return [f"{name}: {words}" if name else words for name, words in parts]
    return lines


def _before_tab(line: str) -> tuple[str, str]:
    name, tab, words = line.partition("\t")
    is_name = tab and name[:1].isalpha() and could_be_name_line(name)
    return (name, words) if is_name else ("", line)


def _paragraphs(lines: Sequence[str]) -> Iterator[list[str]]:
    """The lines under a bare `Name:` are that turn's, up to the next name."""
    parts: list[str] = []
    for line in lines:
        name, said = prefix_of(parts[0]) if parts else ("", "")
        following, its_words = prefix_of(line)
        if name and not said and its_words and not looks_like_name(following):
            parts.append(line)
        else:
            yield (parts := [line])


def _below_heading(source: Source, turns: list[Turn]) -> list[Turn]:
    """Where nearly every line is named, a title or a date above the first is no turn."""
    if sum(bool(turn.speaker) for turn in turns) < MOSTLY * len(turns):
        return turns

    def is_heading(turn: Turn) -> bool:
        return turn.speaker.casefold() in DETAILS if turn.speaker else turn.text[-1:].isalnum()

    heading = list(takewhile(is_heading, turns))
    note_heading(source, [turn.speaker or turn.text for turn in heading])
    return turns[len(heading) :]
