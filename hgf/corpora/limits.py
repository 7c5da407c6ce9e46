"""Sizes past which a corpus is refused. Each is far above real use."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from hgf.data.schema import Utterance
from hgf.errors import UserError
from hgf.files.text import MAX_TURNS

MAX_UTTERANCES_PER_DIALOGUE = MAX_TURNS
MAX_LABELS = 100


def require_length(source: Path, dialogue: str, length: int) -> None:
    """Refuse a `dialogue` of the file `source` if its `length`, in utterances, is too great."""
    if length > MAX_UTTERANCES_PER_DIALOGUE:
        raise UserError(
            f"{source}: dialogue {dialogue} has {length:,} utterances, past the limit of "
            f"{MAX_UTTERANCES_PER_DIALOGUE:,}. Split it."
        )


def require_within_limits(source: Path, utterances: Sequence[Utterance]) -> None:
    """Refuse the corpus read from `source` if it has too long a dialogue, or too many labels."""
    for (_, dialogue), length in Counter((u.split, u.dialogue) for u in utterances).items():
        require_length(source, dialogue, length)
    labels = len({u.label for u in utterances} - {None})
    if labels > MAX_LABELS:
        raise UserError(
            f"{source} has {labels:,} different labels, past the limit of {MAX_LABELS}. "
            "Labels are classes: put ratings into a few bins."
        )
