"""Corpora spell the same emotion in different ways."""

from collections.abc import Collection

SYNONYMS = (
    ("anger", "angry", "ang", "mad"),
    ("disgust", "disgusted", "dis"),
    ("fear", "fearful", "afraid", "scared", "fea"),
    ("joy", "joyful", "happy", "happiness", "hap"),
    ("neutral", "neu", "no emotion", "none"),
    ("sadness", "sad"),
    ("surprise", "surprised", "sur"),
    ("excitement", "excited", "exc"),
    ("frustration", "frustrated", "fru"),
    ("love", "loving"),
    ("calm", "peaceful"),
    ("contempt", "contemptuous"),
)
USUAL_NAMES = {name: names[0] for names in SYNONYMS for name in names}


def usual_name(label: str) -> str:
    return USUAL_NAMES.get(label.casefold(), label.casefold())


def counterpart(label: str, others: Collection[str]) -> str | None:
    """The one of `others` that names the same emotion."""
    if label in others:
        return label
    return next((other for other in others if usual_name(other) == usual_name(label)), None)
