"""An extractor in a stage's outputs or in a bundle. It is loaded when first used, and once."""

import shutil
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from hgf.data.schema import Modality, Utterance
from hgf.data.store import atomic, read_json, write_json
from hgf.features.choice import Chosen
from hgf.features.views import view
from hgf.vectors import Vectors

FILES, INDEX = "encoder", "extractor.json"


@dataclass(frozen=True)
class Saved:
    modality: Modality
    known: Mapping[str, Any]
    folder: Path
    root: Path | None = Path()  # Where the user's code is, if it is trusted

    @classmethod
    def from_stage(cls, modality: Modality, outputs: Path) -> "Saved | None":
        if not (outputs / INDEX).is_file():
            return None
        return cls(modality, read_json(outputs / INDEX), outputs / FILES)

    @classmethod
    def for_now(cls, chosen: Chosen) -> "Saved":
        """In a temporary folder, which lasts as long as the result does."""
        saved = cls(chosen.modality, chosen.facts(), Path(tempfile.mkdtemp(prefix="hgf-")))
        weakref.finalize(saved, shutil.rmtree, saved.folder, ignore_errors=True)
        chosen.save(saved.folder)
        return saved

    @cached_property
    def chosen(self) -> Chosen:
        return Chosen.load(self.modality, self.known, self.folder, self.root)

    def facts(self) -> dict[str, Any]:
        return dict(self.known)

    def save(self, folder: Path) -> None:
        if self.folder.is_dir():  # DVC keeps no empty folder.
            shutil.copytree(self.folder, folder, copy_function=shutil.copyfile, dirs_exist_ok=True)

    def extract(
        self, utterances: Sequence[Utterance], memory: dict[Any, Any] | None = None
    ) -> Vectors:
        """With nothing to describe, no network is loaded."""
        if view(utterances, self.modality, not self.known.get("sourceless")):
            return self.chosen.extract(utterances, memory)
        return Vectors(0)


def write_stage(chosen: Chosen | None, outputs: Path) -> None:
    """An empty summary says that the stage had no extractor to run."""
    if chosen:
        with atomic(outputs / FILES) as folder:
            chosen.save(folder)
        write_json(outputs / INDEX, chosen.facts())
    write_json(outputs / "summary.json", chosen.extractor.origin() if chosen else {})
