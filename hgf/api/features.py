"""`hgf.extract`: from a corpus to features."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hgf.api.corpus import corpus_in
from hgf.api.parameters import Given, gather
from hgf.components.settings import read_section
from hgf.corpora.folds import in_folds
from hgf.corpora.media_screening import modalities_of
from hgf.corpora.prepare import prepare
from hgf.corpora.settings import CorpusSettings
from hgf.data.schema import Utterance, located
from hgf.features.choice import Chosen, sourceless
from hgf.features.saved import Saved
from hgf.graphs.masking import flags_of
from hgf.vectors import Vectors

SECTIONS = ("corpus", "audio", "faces", "visual", "text", "finetune")


@dataclass(frozen=True, repr=False)
class Features:
    """`features["text"]` has a row for each utterance, by its id, and NaN where it is masked."""

    rows: list[Utterance]
    vectors: dict[str, Vectors]
    extractors: dict[str, Chosen | Saved]
    source: dict[str, Any]

    def __getitem__(self, modality: str) -> pd.DataFrame:
        found = self.vectors[modality]
        masked = np.full(found.width, np.nan, np.float32)
        matrix = np.stack([found.by_key.get(row.key, masked) for row in self.rows])
        return pd.DataFrame(matrix, self._ids())

    def __repr__(self) -> str:
        widths = ", ".join(f"{modality} {found.width}" for modality, found in self.vectors.items())
        return f"<Features of {len(self.rows):,} utterances: {widths}>"

    @property
    def utterances(self) -> pd.DataFrame:
        """Each one's split, dialogue, speaker, text, label and flags."""
        names = ("split", "dialogue", "speaker", "text", "label")
        table = pd.DataFrame(
            {n: [getattr(row, n) for row in self.rows] for n in names}, self._ids()
        )
        return table.assign(flags=[" ".join(sorted(flags_of(u, self.vectors))) for u in self.rows])

    @property
    def labels(self) -> pd.Series:
        return self.utterances["label"]

    def _ids(self) -> pd.Index:
        return pd.Index([row.key for row in self.rows], name="id")


def extract(table: pd.DataFrame, params: Given = None, /, **sections: Any) -> Features:
    """Fit the extractors to the training split, and describe every utterance.

    For example, `hgf.extract(corpus, finetune={"epochs": 1}, audio={"extractor": "is10"})`.
    """
    params = gather(params, sections, SECTIONS)
    attributes = getattr(table, "attrs", {})
    source = attributes.get("source", {"kind": "table", "corpus": "", "name": "a table"})
    with corpus_in(table) as corpus:
        unread = sourceless(params)
        held = {"modalities": [*modalities_of(corpus), *unread]} | attributes.get("settings", {})
        section = held | params["corpus"] | {"root": source["name"]}
        settings = read_section({"corpus": section}, "corpus", CorpusSettings)
        corpus = prepare(in_folds(corpus, settings), settings, unread)
        rows = located(corpus.utterances, corpus.folder)
        vectors: dict[str, Vectors] = {str(m): found for m, found in corpus.features.items()}
        extractors: dict[str, Chosen | Saved] = {}
        for modality in () if vectors else settings.modalities:
            chosen = extractors[modality] = Chosen.new(modality, params)
            chosen.fit(rows)
            if modality == "text":  # Two stages share this work, so it passes through its files.
                saved = extractors[modality] = Saved.for_now(chosen)
                chosen = saved.chosen
                chosen.extractor.cached = True
            vectors[modality] = chosen.extract(rows)
            chosen.extractor.cached = False  # From now on it meets new recordings.
    language = settings.model_dump(include={"language"} & settings.model_fields_set)
    return Features(rows, vectors, extractors, source | language)
