"""An extractor as hgf holds it: fitted, saved in a folder, and loaded from there when needed.

The stages, Python and prediction all extract this way, so training sees what a bundle will give.
"""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from hgf.data.schema import SOURCES, Utterance
from hgf.data.store import atomic, read_json, write_json
from hgf.errors import UserError
from hgf.features.cache import Cache
from hgf.features.extractor import Extractor
from hgf.features.face_crops import FaceCrops
from hgf.features.registry import EXTRACTORS
from hgf.vectors import Vectors

# What `fit` writes: the extractor's own files, what a bundle keeps of it, and how it was made
FILES = "encoder"
FACTS = "extractor.json"
SUMMARY = "summary.json"


class FittedExtractor:
    """One modality's extractor, in a stage's outputs or in a bundle.

    Args:
        modality: audio, text or visual.
        facts: Its name and settings, as a bundle's index keeps them.
        folder: What its `save` wrote.
        code: Where the path of a user's file starts, or None if such code is not trusted.
    """

    def __init__(
        self, modality: str, facts: Mapping[str, Any], folder: Path, code: Path | None = Path()
    ) -> None:
        self.modality = modality
        self.facts = dict(facts)
        self.folder = folder.absolute()
        self.choice = EXTRACTORS[modality].recall(facts, code)
        self.needs_source = not facts.get("sourceless")

    @classmethod
    def fit(
        cls, modality: str, params: Mapping[str, Any], utterances: Sequence[Utterance], out: Path
    ) -> "FittedExtractor":
        """Fit the extractor that `params` name to train and dev, and write it into `out`."""
        choice = EXTRACTORS[modality].choose(params)
        with choice.running():
            extractor: Extractor = choice.cls(choice.settings)
            extractor.fit(fitting_view(utterances, modality, extractor.needs_source))
            with atomic(out.absolute() / FILES) as folder:
                folder.mkdir()
                extractor.save(folder)
            facts = {"extractor": choice.name} | extractor.facts()
            write_json(out / SUMMARY, extractor.origin())
        facts["bundled_in"] = extractor.bundled_in or f"{modality}-encoder"
        if not extractor.needs_source:
            facts["sourceless"] = True
        write_json(out / FACTS, facts)
        return cls(modality, facts, out / FILES)

    @classmethod
    def read(cls, modality: str, out: Path, code: Path = Path()) -> "FittedExtractor | None":
        """The one that `fit` wrote into `out`, or None if the modality needed none."""
        if not (out / FACTS).is_file():
            return None
        return cls(modality, read_json(out / FACTS), out / FILES, code)

    def extract(
        self, utterances: Sequence[Utterance], memory: dict[Any, Any] | None = None
    ) -> Vectors:
        """Describe new utterances, and keep nothing of them on disk.

        Nothing is loaded until some utterance has this modality. For a conversation that grows,
        give the same `memory` each time.
        """
        wanted = view(utterances, self.modality, self.needs_source)
        if not wanted:
            return Vectors(0)
        with self.choice.running():
            if memory is None:
                return self._for_recordings.extract(wanted)
            return self._for_recordings.extract_again(wanted, memory)

    def extract_corpus(
        self, utterances: Sequence[Utterance], face_crops: FaceCrops | None = None
    ) -> Vectors:
        """Describe a corpus, with the cache's help. `face_crops` are the `faces` stage's."""
        with self.choice.running():
            extractor = self._load()
            extractor.disk_cache = Cache()
            extractor.face_crops = face_crops
            vectors = extractor.extract(view(utterances, self.modality, self.needs_source))
        if not vectors.by_key:
            flags = sorted({flag for found in vectors.flags.values() for flag in found})
            reasons = f" ({', '.join(flags)})" if flags else ""
            raise UserError(
                f"{self.choice.name} gave no {self.modality} feature for any utterance{reasons}. "
                f"Check the corpus and the extractor, or take {self.modality} out of "
                "corpus.modalities."
            )
        return vectors

    def copy_to(self, folder: Path) -> None:
        """Copy what it saved."""
        if self.folder.is_dir():  # DVC keeps no empty folder.
            shutil.copytree(self.folder, folder, copy_function=shutil.copyfile, dirs_exist_ok=True)

    @cached_property
    def _for_recordings(self) -> Extractor:
        return self._load()

    def _load(self) -> Extractor:
        return self.choice.cls.load(self.folder, self.choice.settings)


def view(
    utterances: Iterable[Utterance], modality: str, needs_source: bool, labelled: bool = False
) -> list[Utterance]:
    """All that an extractor sees of the utterances, so that nothing else can make it stale."""
    source = SOURCES[modality]
    fields = [source]
    if modality == "text":
        fields.append("speaker")
    if labelled:
        fields += ["label", "corpus"]
    return [u.only(*fields) for u in utterances if getattr(u, source) or not needs_source]


def fitting_view(
    utterances: Iterable[Utterance], modality: str, needs_source: bool
) -> list[Utterance]:
    """Train and dev. Only text gets their labels, so that correcting one decodes no media."""
    known = (utterance for utterance in utterances if utterance.split != "test")
    return view(known, modality, needs_source, labelled=modality == "text")
