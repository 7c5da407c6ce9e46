"""A typed transcript with no times: one turn to a line, as `Name: words`."""

import re
from collections.abc import Iterator

from hgf.errors import UserError
from hgf.transcripts.names import looks_like_name, prefix_of, with_names
from hgf.transcripts.source import Source
from hgf.transcripts.turn import Turn
from hgf.transcripts.typed import HEADING, TEXT_SUFFIXES, checked, unwrapped

TABLE_HEADER = re.compile(r'(?:"?\w+"?[,;\t])+"?text"?(?:[,;\t]"?\w+"?)*', re.IGNORECASE)


def recognises(source: Source) -> bool:
    return source.suffix in TEXT_SUFFIXES


def read(source: Source) -> list[Turn]:
    if source.head and TABLE_HEADER.fullmatch(source.head[0]):
        raise UserError(f"{source.path} is a table. Name it .csv, so that it is read as one.")
    turns = [Turn(" ".join(lines)) for lines in source.limited(_paragraphs(source))]
    return checked(source, with_names(turns))


def _paragraphs(source: Source) -> Iterator[list[str]]:
    """A line under a bare `Name:` belongs to that turn."""
    lines: list[str] = []
    spoken = (line for line in source.lines if not HEADING.match(line))
    for line in unwrapped(spoken, is_whole=lambda _: False):
        if lines and _awaits(lines, line):
            lines.append(line)
        else:
            yield (lines := [line])


def _awaits(lines: list[str], words: str) -> bool:
    """Whether these are the words of a bare `Name:`, and not the next speaker's."""
    name, said = prefix_of(lines[0])
    return len(lines) == 1 and bool(name) and not said and not looks_like_name(prefix_of(words)[0])
