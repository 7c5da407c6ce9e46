"""The base class of every extractor."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from hgf.components.component import Component
from hgf.compute.progress import progress
from hgf.data.schema import Utterance
from hgf.errors import UserError
from hgf.features.cache import Cache
from hgf.features.face_crops import FaceCrops
from hgf.media.container import UnreadableMedia
from hgf.vectors import Vectors


class Extractor(Component):
    """Turns one modality of an utterance into a vector. `hgf new audio NAME` writes an example.

    A subclass gives `describe`, or `extract` if it works on many utterances at once. hgf calls
    `fit` and `save` once, and then extracts with what `load` gives.

    Args:
        settings: An instance of its nested `Settings` class, from the section that names it.
    """

    # False for one that finds its vectors by each utterance's id, and reads no media or words
    needs_source: ClassVar[bool] = True
    # True for one that takes over the `faces` stage's crops, as the built-in FaceFeatures does
    needs_face_crops: ClassVar[bool] = False
    bundled_in: ClassVar[str] = ""  # Its folder in a bundle, if not `<modality>-encoder`

    # It is handed these to describe a corpus, and never to describe a new recording.
    disk_cache: Cache | None = None
    face_crops: FaceCrops | None = None

    def __init__(self, settings: Any) -> None:
        self.settings = settings

    def fit(self, utterances: Sequence[Utterance]) -> None:
        """Learn from `utterances`, which are train and dev. Only text comes with labels."""

    def describe(self, utterance: Utterance) -> Any:
        """A row of numbers for `utterance`, as long for every one; or None, to mask it."""
        raise NotImplementedError

    def extract(self, utterances: Sequence[Utterance]) -> Vectors:
        """A vector for each of `utterances`, by its key. One that gets none is masked."""
        name = type(self).__name__
        vectors = Vectors(0)
        for utterance in progress(utterances, name):
            try:
                found = self.describe(utterance)
            except UnreadableMedia:
                vectors.flags[utterance.key] = ["media_unreadable"]
                continue
            row = np.asarray(() if found is None else found, np.float32)
            if not row.size or not np.isfinite(row).all():
                vectors.flags[utterance.key] = ["not_finite" if row.size else "no_features"]
                continue
            vectors.width = vectors.width or row.size
            if row.shape != (vectors.width,):
                raise UserError(
                    f"{name}.describe gave the shape {row.shape} for {utterance.key}. "
                    f"It must give a row of one length for all, here {vectors.width}."
                )
            vectors.by_key[utterance.key] = row
        return vectors

    def extract_again(self, utterances: Sequence[Utterance], memory: dict[Any, Any]) -> Vectors:
        """As `extract`, for a conversation that grows. `memory` lasts from one call to the next."""
        return self.extract(utterances)

    def save(self, folder: Path) -> None:
        """Write into the empty `folder` whatever `load` needs besides the settings."""

    @classmethod
    def load(cls, folder: Path, settings: Any) -> Self:
        """The extractor that `save` wrote into `folder`, with the `settings` that it had."""
        return cls(settings)

    def facts(self) -> dict[str, Any]:
        """What a bundle's index keeps of it. `load` gets those that are settings."""
        return dict(self.settings.model_dump(mode="json"))

    def origin(self) -> dict[str, Any]:
        """How it was made, for the report."""
        return {"settings": self.settings.model_dump(mode="json")}
