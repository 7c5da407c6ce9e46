"""What a transcript says of one turn."""

from dataclasses import dataclass, replace

from hgf.data.schema import Seconds


@dataclass(frozen=True)
class Turn:
    text: str
    start: Seconds | None = None
    end: Seconds | None = None
    speaker: str = ""
    channel: int | None = None
    flags: tuple[str, ...] = ()

    def flagged(self, flag: str) -> "Turn":
        return self if flag in self.flags else replace(self, flags=(*self.flags, flag))


def channel_name(channel: int) -> str:
    """The speaker of a turn that is known only by its channel."""
    return f"channel {channel}"
