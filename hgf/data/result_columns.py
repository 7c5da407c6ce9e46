"""The columns of a result, by who fills them. docs/predict.md says what each means."""

from collections.abc import Collection, Mapping
from typing import Any

Record = dict[str, Any]  # One row of a result, as JSON holds it

OF_THE_TURN = (
    "start", "end", "speaker", "text", "language", "arousal", "recording", "dialogue", "utterance",
)  # fmt: skip
OF_THE_PERSON = ("label", "checked", "edited")
OF_THE_MODEL = ("emotion", "valence", "flags", "model")
PROBABILITY = "p_"
VOTE = "vote_"
# These say where the turn's sound and picture are.
OF_THE_MEDIA = ("media", "audio_clip", "media_folder", "channel", "region", "face")


def is_result(columns: Collection[str]) -> bool:
    """Whether hgf wrote a table with these columns. A corpus may have an `emotion` column too."""
    has_probabilities = any(column.startswith(PROBABILITY) for column in columns)
    return has_probabilities and "emotion" in columns and "flags" in columns


def is_the_models(column: str) -> bool:
    return column in OF_THE_MODEL or column.startswith((PROBABILITY, VOTE))


def without_other_columns(record: Mapping[str, Any]) -> Record:
    """Only hgf's columns, for a file that would hold a table's others without showing them."""
    ours = (*OF_THE_TURN, *OF_THE_PERSON, *OF_THE_MEDIA)
    return {name: cell for name, cell in record.items() if name in ours or is_the_models(name)}
