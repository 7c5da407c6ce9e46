"""What a transcript says of one turn."""

from dataclasses import dataclass

from hgf.data.schema import Seconds


@dataclass(frozen=True)
class Turn:
    text: str
    start: Seconds | None = None
    end: Seconds | None = None
    speaker: str = ""
    channel: int | None = None
    flags: tuple[str, ...] = ()
