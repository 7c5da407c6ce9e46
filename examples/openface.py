"""OpenFace features for MELD, from a file for each split with lines like `dia3_utt1 0.27 0.07 …`.

Copy this into a workspace's plugins/, and set visual.extractor and visual.folder.
"""

from functools import cache
from pathlib import Path

from hgf import Extractor, Utterance


class OpenFace(Extractor):
    needs_source = False  # The clips themselves are never read.

    class Settings(Extractor.Settings):
        folder: str

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.rows = cache(self.read)

    def read(self, split: str) -> dict[str, list[float]]:
        lines = Path(self.settings.folder, f"{split}.txt").read_text().splitlines()
        return {name: [*map(float, values)] for name, *values in map(str.split, lines)}

    def describe(self, utterance: Utterance) -> list[float] | None:
        row = self.rows(utterance.split).get(f"dia{utterance.dialogue}_utt{utterance.id}")
        return row if row and any(row) else None  # All zeros means that no face was found.
