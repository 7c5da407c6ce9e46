"""A transcript that is not a table, read by the dialect that knows it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.files.text import clean_text, read_text
from hgf.transcripts.dialects import (
    assemblyai,
    aws,
    chat,
    deepgram,
    elan,
    google_speech,
    meet,
    other_subtitles,
    otter,
    plain,
    sbv,
    stamped,
    stm,
    subtitles,
    teams,
    textgrid,
    whisper_console,
    whisper_json,
    whisper_tsv,
    youtube_json,
    youtube_panel,
    zoom_captions,
    zoom_page,
)
from hgf.transcripts.sounds import has_words
from hgf.transcripts.source import Source
from hgf.transcripts.timing import complete_times
from hgf.transcripts.word_file import read_word_file


class Dialect(Protocol):
    def recognises(self, source: Source) -> bool: ...
    def read(self, source: Source) -> Iterable[Turn]: ...


# In each, the first to recognise a file reads it, so the more particular come first.
JSON_DIALECTS: tuple[Dialect, ...] = (
    aws, deepgram, google_speech, youtube_json, whisper_json, assemblyai,
)  # fmt: skip
TEXT_DIALECTS: tuple[Dialect, ...] = (
    elan, textgrid, other_subtitles, chat, teams, subtitles, sbv, whisper_console,
    whisper_tsv, stm, zoom_captions, meet, youtube_panel, otter, zoom_page, stamped, plain,
)  # fmt: skip
VERBATIM: tuple[Dialect, ...] = (elan, textgrid)  # Every entry was meant as a turn.
SUFFIXES = (
    ".srt", ".vtt", ".sbv", ".json", ".eaf", ".textgrid", ".cha", ".stm",
    *other_subtitles.FORMATS, ".docx", ".txt", ".md",
)  # fmt: skip


def read_turns(path: Path, encoding: str | None = None) -> list[Turn]:
    """In order of time. Either every turn has a start and an end, or none has."""
    is_word_file = path.suffix.lower() == ".docx"
    source = Source(path, read_word_file(path) if is_word_file else read_text(path, encoding))
    dialect = _dialect_of(source)
    try:
        found = source.limited(dialect.read(source))
    except (LookupError, TypeError, AttributeError) as error:
        if source.json is None:
            raise
        raise UserError(
            f"{path} is not laid out as its recogniser writes it ({error!r}). Export it again."
        ) from error
    turns = [t for t in complete_times(found) if dialect in VERBATIM or has_words(t.text)]
    if not turns:
        raise UserError(f"{path} holds no turns.")
    _require_readable_times(path, turns)
    turns.sort(key=lambda turn: turn.start or 0)
    try:
        return [replace(t, text=clean_text(t.text), speaker=clean_text(t.speaker)) for t in turns]
    except ValueError as error:
        raise UserError(f"{path} has a very long turn. {error}") from error


def _dialect_of(source: Source) -> Dialect:
    for dialect in TEXT_DIALECTS if source.json is None else JSON_DIALECTS:
        if dialect.recognises(source):
            return dialect
    if source.json is not None:
        raise UserError(
            f"{source.path} has no list of 'segments', as Whisper's JSON does, and is not from "
            "AWS, Deepgram, AssemblyAI, Google or YouTube."
        )
    raise UserError(
        f"{source.path} has no cues like 00:01:02,500 --> 00:01:04,000, and is no other kind of "
        f"transcript. It opens with '{''.join(source.head[:1])[:60]}'. Name plain text .txt."
    )


def _require_readable_times(path: Path, turns: Sequence[Turn]) -> None:
    """A few bad times only flag their rows."""
    unread = [turn for turn in turns if "time_unreadable" in turn.flags]
    if 2 * len(unread) > len(turns):
        raise UserError(
            f"{path}: most of its times cannot be read or run backwards, first at "
            f"'{unread[0].text[:40]}'. Write a start and then an end, in seconds or as h:mm:ss.mmm."
        )
