"""Corpora spell the same emotion in different ways."""

from collections.abc import Collection, Mapping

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
PLEASANTNESS = {
    **dict.fromkeys(("joy", "excitement", "love", "positive"), 1),
    **dict.fromkeys(("neutral", "calm", "surprise"), 0),
    **dict.fromkeys(("anger", "disgust", "fear", "sadness", "frustration", "contempt"), -1),
    "negative": -1,
}


def usual_name(label: str) -> str:
    return USUAL_NAMES.get(label.casefold(), label.casefold())


def counterpart(label: str, others: Collection[str]) -> str | None:
    """The one of `others` that names the same emotion."""
    if label in others:
        return label
    return next((other for other in others if usual_name(other) == usual_name(label)), None)


def valence(probabilities: Mapping[str, float]) -> float | None:
    """The chance of a pleasant emotion, less that of an unpleasant one.

    It is None unless every label is known to be one, the other or neither.
    """
    total = 0.0
    for label, probability in probabilities.items():
        pleasantness = PLEASANTNESS.get(usual_name(label))
        if pleasantness is None:
            return None
        total += pleasantness * probability
    return round(total, 4) if probabilities else None
