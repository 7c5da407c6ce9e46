"""What every extractor is. The stages, Python and prediction all use these same objects."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from hgf.components.kind import Component
from hgf.compute.progress import progress
from hgf.data.schema import Utterance
from hgf.errors import UserError
from hgf.media.container import UnreadableMedia
from hgf.vectors import Vectors


class Extractor(Component):
    """A subclass gives `describe`, or `extract` if it works on many utterances at once."""

    # False for one that finds its vectors by each utterance's id, and reads no media or words
    needs_source: ClassVar[bool] = True
    bundled_in: ClassVar[str] = ""  # Its folder in a bundle, if not `<modality>-encoder`
    cached = False  # Whether work may be kept on disk. It never is for a new recording.

    def __init__(self, settings: Any) -> None:
        self.settings = settings

    def fit(self, utterances: Sequence[Utterance]) -> None:
        """Learn from the train and dev splits, before any extraction. Only text comes labelled."""

    def describe(self, utterance: Utterance) -> Any:
        """A row of numbers, as long for every utterance; or None, to mask this one."""
        raise NotImplementedError

    def extract(self, utterances: Sequence[Utterance]) -> Vectors:
        name, vectors = type(self).__name__, Vectors(0)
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
        """Write into this empty folder whatever `load` needs besides the settings."""

    @classmethod
    def load(cls, folder: Path, settings: Any) -> Self:
        return cls(settings)

    def facts(self) -> dict[str, Any]:
        """What a bundle keeps of it. `load` gets those that are settings."""
        return dict(self.settings.model_dump(mode="json"))

    def origin(self) -> dict[str, Any]:
        """How it was made, for the report."""
        return {"settings": self.settings.model_dump(mode="json")}

    @classmethod
    def settings_from(cls, own: Mapping[str, Any], params: Mapping[str, Any]) -> Any:
        """For a built-in whose settings have a section to themselves. None: they are `own`."""
