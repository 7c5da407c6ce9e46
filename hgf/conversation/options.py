"""What a caller asks of one prediction, besides the recording and the transcript."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from hgf.conversation.channels import CHANNELS, TRACKS
from hgf.conversation.defaults import MOST_SPEAKERS
from hgf.errors import UserError

AUTO, NONE = "auto", "none"
Speakers = Path | int | str | None  # An RTTM file, a count, one of the words, or unsaid
Progress = Callable[[float], None]  # Told the share of the recording that has been heard


@dataclass(frozen=True)
class Request:
    speakers: Speakers
    whisper: str
    language: str | None = None
    encoding: str | None = None
    progress: Progress | None = None  # None: a bar, on a terminal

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
