"""A transcript that is not a table, read by the dialect that knows it or else as typed text."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Protocol

from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.files.records import JSON_SUFFIXES
from hgf.files.text import clean_text
from hgf.transcripts.dialects import (
    aws,
    chat,
    chat_log,
    deepgram,
    elan,
    google_speech,
    meet,
    other_subtitles,
    sbv,
    stm,
    subtitles,
    teams,
    textgrid,
    whisper_console,
    whisper_tsv,
    youtube_json,
    youtube_panel,
    zoom_captions,
)
from hgf.transcripts.sounds import has_words, is_spoken
from hgf.transcripts.source import Source
from hgf.transcripts.timing import complete_times, require_readable_times
from hgf.transcripts.typed import turns as typed


class Dialect(Protocol):
    """A module that knows one kind of transcript, and gives its turns in the file's order."""

    def recognises(self, source: Source) -> bool: ...
    def read(self, source: Source) -> Iterable[Turn]: ...


# In each, the first to recognise a file reads it, so the more particular come first.
JSON_DIALECTS: tuple[Dialect, ...] = (aws, deepgram, google_speech, youtube_json)
TEXT_DIALECTS: tuple[Dialect, ...] = (
    elan, textgrid, other_subtitles, chat, teams, subtitles, sbv, whisper_console,
    whisper_tsv, stm, chat_log, zoom_captions, meet, youtube_panel, typed,
)  # fmt: skip
VERBATIM: tuple[Dialect, ...] = (elan, textgrid)  # Every entry was meant as a turn.
SUFFIXES = (
    ".srt", ".vtt", ".sbv", *JSON_SUFFIXES, ".eaf", ".textgrid", ".cha", ".stm",
    *other_subtitles.FORMATS, ".docx", ".txt", ".md",
)  # fmt: skip


def read_turns(source: Source) -> list[Turn]:
    """The file's turns in order of time. Either each has a start and an end, or none has."""
    dialect = json_dialect(source) or _text_dialect(source)
    try:
        found = source.limited(dialect.read(source))
    except (LookupError, TypeError, AttributeError, ArithmeticError) as error:
        if source.json is None:
            raise
        raise UserError(
            f"{source.path} is not laid out as its recogniser writes it ({error!r}). Export it "
            "again, or name its field of words with --column text=NAME."
        ) from error
    turns = complete_times(found)
    if dialect not in VERBATIM:
        is_speech = is_spoken if dialect in (typed, chat_log, meet, zoom_captions) else has_words
        turns = [turn for turn in turns if is_speech(turn.text)]
    if not turns:
        raise UserError(f"{source.path} holds no turns.")
    require_readable_times(turns, source.path)
    return cleaned(source, sorted(turns, key=lambda turn: turn.start or 0))


def json_dialect(source: Source) -> Dialect | None:
    """None if the file is not JSON, or is only a list of records, which is read as a table."""
    if source.json is None:
        return None
    return next((dialect for dialect in JSON_DIALECTS if dialect.recognises(source)), None)


def cleaned(source: Source, turns: Iterable[Turn]) -> list[Turn]:
    """The turns with their words and names repaired. A very long one is refused."""
    try:
        return [replace(t, text=clean_text(t.text), speaker=clean_text(t.speaker)) for t in turns]
    except ValueError as error:
        raise UserError(f"{source.path} has a very long turn. {error}") from error


def _text_dialect(source: Source) -> Dialect:
    if not source.head:
        raise UserError(f"{source.path} holds no turns: it is blank.")
    for dialect in TEXT_DIALECTS:
        if dialect.recognises(source):
            return dialect
    if source.suffix in (".html", ".htm"):
        raise UserError(
            f"{source.path} is a web page with no result of hgf's in it. Open it in a browser, and "
            "copy its transcript into a .txt file."
        )
    has_cues = source.suffix in (".srt", ".vtt", ".sbv")
    problem = (
        "has no cues like 00:01:02,500 --> 00:01:04,000" if has_cues else "is of no known kind"
    )
    raise UserError(
        f"{source.path} {problem}. It opens with '{source.head[0][:60]}'. Typed text is read from "
        "a file named .txt, and a table from one named .csv."
    )
