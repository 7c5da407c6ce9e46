"""One turn of a conversation, before any emotion model has seen it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from hgf.data.schema import Clip, Seconds


@dataclass(frozen=True)
class Turn:
    """What was said, when and by whom. A recogniser's single words are turns too."""

    text: str
    start: Seconds | None = None
    end: Seconds | None = None
    speaker: str = ""
    channel: int | None = None
    flags: tuple[str, ...] = ()
    language: str = ""  # A code such as `en`. Empty if it is not known.
    arousal: float | None = None  # How raised the voice is, against this speaker's usual

    # Where the turn belongs. A model reads one dialogue of one recording at a time.
    id: str = ""  # It stays with the turn through every edit and every later run.
    dialogue: str = ""
    recording: str = ""  # Only in a table that joins the results of several recordings
    audio: Clip | None = None  # Its path is absolute.
    video: Clip | None = None

    # What a person has set, which no run changes
    label: str = ""
    checked: bool | None = None  # False marks a label as a guess that nobody has confirmed.
    edited: tuple[str, ...] = ()  # Which of `speaker` and `text` they have put right
    columns: Mapping[str, str] = field(default_factory=dict, hash=False)  # A table's other cells

    @property
    def trusted_label(self) -> str:
        """The label, unless it is marked as unchecked."""
        return "" if self.checked is False else self.label

    def flagged(self, flag: str) -> "Turn":
        return self if flag in self.flags else replace(self, flags=(*self.flags, flag))


def channel_name(channel: int) -> str:
    """The speaker of a turn that is known only by its channel."""
    return f"channel {channel}"
