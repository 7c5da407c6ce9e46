"""One colour for each label, on every page and plot. All are light enough under black text."""

import colorsys
import zlib
from collections.abc import Iterable
from itertools import chain

from hgf.data.emotions import usual_name

USUAL = {
    "anger": "#f4978a",
    "disgust": "#aed581",
    "fear": "#c5aee8",
    "joy": "#ffdc6b",
    "neutral": "#d9d9d9",
    "sadness": "#8fc1ea",
    "surprise": "#7fdccd",
    "excitement": "#ffb566",
    "frustration": "#cfae94",
    "love": "#f7b6dc",
    "calm": "#c4ecf5",
    "contempt": "#c2c07a",
    "positive": "#8fd9a0",
    "negative": "#f2a7b3",
}
HUES, LIGHTNESSES = 18, (0.68, 0.78, 0.88)
SPARE = [
    "#" + bytes(round(255 * c) for c in colorsys.hls_to_rgb(hue / HUES, lightness, 0.6)).hex()
    for lightness in LIGHTNESSES
    for hue in range(HUES)
]
STRIDE = 7  # To a hue well away. It shares no factor with the number of spare colours.


def colour_of(label: str) -> str:
    """`#rrggbb`, from the label alone. For labels that are shown together, use `colours_of`."""
    return USUAL.get(usual_name(label)) or SPARE[_slot(label)]


def colours_of(labels: Iterable[str]) -> dict[str, str]:
    """Each label's own colour, unless another has taken it. The labels' order does not matter."""
    given = list(labels)
    chosen: dict[str, str] = {}
    for label in sorted(set(given)):
        others = (SPARE[(_slot(label) + STRIDE * n) % len(SPARE)] for n in range(len(SPARE)))
        choices = chain([colour_of(label)], others)
        free = (colour for colour in choices if colour not in chosen.values())
        chosen[label] = next(free, colour_of(label))
    return {label: chosen[label] for label in given}


def _slot(label: str) -> int:
    return zlib.crc32(label.casefold().encode()) % len(SPARE)
