"""What a caller may say about a conversation, besides its recording and its transcript."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from hgf.conversation.channels import CHANNELS, TRACKS
from hgf.conversation.defaults import MOST_SPEAKERS, WHISPER
from hgf.errors import UserError

AUTO, NONE = "auto", "none"
Speakers = Path | int | str | None  # An RTTM file, a count, one of the words, or unsaid
Progress = Callable[[float], None]  # Told the share of the recording that has been heard


@dataclass(frozen=True)
class ReadOptions:
    """How to read a conversation. `Predictor.predict` says what most of these mean."""

    speakers: Speakers = None
    whisper: str = WHISPER
    language: str | None = None
    encoding: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    progress: Progress | None = None  # None shows a bar, on a terminal.
    earlier: Path | None = None  # A result of the same conversation, whose edits are kept
    follow_paths: bool = True  # Whether the files that a table names may be opened

    @classmethod
    def parse(
        cls,
        speakers: str | Path | int | None = None,
        whisper: str = WHISPER,
        language: str | None = None,
        encoding: str | None = None,
        columns: Mapping[str, str] | None = None,
        progress: Progress | None = None,
    ) -> "ReadOptions":
        """From the values as a user gives them."""
        return cls(
            parse_speakers(speakers),
            str(whisper),
            parse_language(language),
            encoding,
            columns or {},
            progress,
        )

    @property
    def wants_voices(self) -> bool:
        return self.speakers == AUTO or isinstance(self.speakers, int)

    @property
    def count(self) -> int | None:
        return self.speakers if isinstance(self.speakers, int) else None


def parse_speakers(given: object) -> Speakers:
    text = "" if given is None else str(given)
    if text.lower() in ("", AUTO, NONE, CHANNELS, TRACKS):
        return text.lower() or None
    if re.fullmatch(r"-?\d{1,9}", text):
        if not 1 <= int(text) <= MOST_SPEAKERS:
            raise UserError(f"The number of speakers is from 1 to {MOST_SPEAKERS}, not {text}.")
        return int(text)
    if not (path := Path(text).expanduser()).exists():
        raise UserError(
            f"{text} is not a file. Speakers are a number, an RTTM file, or one of the words "
            f"{AUTO}, {NONE}, {CHANNELS} and {TRACKS}."
        )
    return path


def parse_language(given: str | None) -> str | None:
    """`en` for `en-GB` or `EN`."""
    if not given:
        return None
    code = re.split("[-_]", given.strip().lower())[0]
    if not re.fullmatch("[a-z]{2,3}", code):
        raise UserError(f"'{given}' is not a language code. Give one such as en, de or zh.")
    return code
