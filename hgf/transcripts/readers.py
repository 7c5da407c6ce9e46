"""A transcript that is not a table, by what it holds."""

import re
from dataclasses import replace
from pathlib import Path

from ftfy.fixes import remove_terminal_escapes

from hgf.errors import UserError
from hgf.files.text import clean_text, read_lines
from hgf.transcripts.plain import read_plain
from hgf.transcripts.segments import read_segments
from hgf.transcripts.subtitles import has_cues, read_subtitles
from hgf.transcripts.turn import Turn

PLAIN_SUFFIXES = ("", ".txt", ".text", ".md")
JSON_OPENING = re.compile(r'\s*(?:\{\s*"|\[\s*\{)')


def read_turns(path: Path, encoding: str | None = None) -> list[Turn]:
    """In order of time, where every turn has one."""
    # A recogniser's terminal output is often saved with its colours.
    lines = list(map(remove_terminal_escapes, read_lines(path, encoding)))
    suffix = path.suffix.lower()
    if suffix == ".json" or JSON_OPENING.match("\n".join(lines[:50])):
        turns = read_segments(path, "\n".join(lines))
    elif has_cues(lines):
        turns = read_subtitles(path, lines)
    elif suffix in PLAIN_SUFFIXES:
        turns = read_plain(lines)
    else:
        raise UserError(
            f"{path} has no cues like 00:01:02,500 --> 00:01:04,000. A transcript is SRT, WebVTT, "
            "JSON, a table (.csv, .tsv, .xlsx) or lines of text (.txt)."
        )
    if not turns:
        raise UserError(f"{path} holds no turns.")
    if all(turn.start is not None for turn in turns):
        turns.sort(key=lambda turn: turn.start or 0)
    try:
        return [replace(t, text=clean_text(t.text), speaker=clean_text(t.speaker)) for t in turns]
    except ValueError as error:
        raise UserError(f"{path} has a very long turn. {error}") from error
