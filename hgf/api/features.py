"""`hgf.extract`: from a corpus to features."""

import shutil
import tempfile
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hgf.api.corpus import corpus_in, sources_of
from hgf.api.parameters import Given, gather
from hgf.components.settings import read_section
from hgf.conversation.language import languages_in
from hgf.corpora.columns import Columns
from hgf.corpora.folds import in_folds
from hgf.corpora.media_screening import modalities_of
from hgf.corpora.prepare import prepare
from hgf.corpora.sampling import sliced
from hgf.corpora.settings import READERS, CorpusSettings
from hgf.data.schema import Utterance, located
from hgf.errors import UserError
from hgf.features.fitted import FittedExtractor
from hgf.features.registry import sourceless
from hgf.graphs.masking import flags_of
from hgf.vectors import Vectors

SECTIONS = ("corpus", "audio", "faces", "visual", "text", "finetune")


@dataclass(frozen=True, repr=False)
class Features:
    """What `hgf.extract` gives, and `hgf.train` takes.

    `features["text"]` is a DataFrame with a row for each utterance, by its id, and NaN where the
    modality is masked. `labels` and `utterances` line up with it.

    Attributes:
        rows: Every utterance.
        vectors: Each modality's features.
        extractors: The fitted extractors that made them, which go into the model's bundle.
        source: The corpus's kind, name and language, and whether it is made up.
    """

    rows: list[Utterance]
    vectors: dict[str, Vectors]
    extractors: dict[str, FittedExtractor]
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
        """Each utterance's split, dialogue, speaker, text, label and flags."""
        names = ("split", "dialogue", "speaker", "text", "label")
        table = pd.DataFrame(map(vars, self.rows), self._ids(), list(names))
        return table.assign(flags=[" ".join(sorted(flags_of(u, self.vectors))) for u in self.rows])

    @property
    def labels(self) -> pd.Series:
        """Each utterance's label, by its id."""
        return self.utterances["label"]

    @property
    def given(self) -> dict[str, Vectors]:
        """The features if they came with the corpus, and nothing if hgf extracted them."""
        return {} if self.extractors else self.vectors

    def _ids(self) -> pd.Index:
        return pd.Index([row.key for row in self.rows], name="id")


def extract(table: pd.DataFrame, params: Given = None, /, **sections: Any) -> Features:
    """Fit the extractors to the training split, and describe every utterance.

    For example, `hgf.extract(corpus, finetune={"epochs": 1}, audio={"extractor": "is10"})`.

    Args:
        table: A corpus from `hgf.read_corpus`, or your own DataFrame with the same columns.
        params: The path of a params.yaml, or a dict of its sections or of keys like `faces.fps`.
        **sections: Values for `corpus`, `audio`, `faces`, `visual`, `text` or `finetune`. They win
            over `params`.
    """
    if given := {"kind", "root", "encoding"} & set(sections.get("corpus") or ()):
        raise UserError(f"corpus.{min(given)} has no effect here. Give it to hgf.read_corpus.")
    params = gather(params, sections, SECTIONS)
    sources = sources_of(table)
    source = _joined([found["source"] for found in sources], params["corpus"].get("language"))
    unread = sourceless(params)
    with corpus_in(table, _columns_to_map(params, sources)) as corpus:
        section = {"modalities": [*modalities_of(corpus), *unread]}
        for found in sources:
            section |= found["settings"]
        section |= {**params["corpus"], "root": source["name"]}
        settings = read_section({"corpus": section}, "corpus", CorpusSettings)
        corpus = prepare(in_folds(sliced(corpus, settings.most), settings), settings, unread)
        if settings.most:
            source["is_slice"] = True
        rows = located(corpus.utterances, corpus.folder)
        source["languages"] = languages_in(rows)
        if corpus.features:
            return Features(rows, {str(m): v for m, v in corpus.features.items()}, {}, source)
        extractors: dict[str, FittedExtractor] = {}
        vectors: dict[str, Vectors] = {}
        for modality in settings.modalities:
            extractors[modality] = _fit_in_temporary_folder(modality, params, rows)
            vectors[modality] = extractors[modality].extract_corpus(rows)
    return Features(rows, vectors, extractors, source)


def _fit_in_temporary_folder(
    modality: str, params: Mapping[str, Any], rows: list[Utterance]
) -> FittedExtractor:
    """The folder lasts as long as the extractor does."""
    folder = Path(tempfile.mkdtemp(prefix="hgf-"))
    try:
        extractor = FittedExtractor.fit(modality, params, rows, folder)
    except BaseException:
        shutil.rmtree(folder)
        raise
    weakref.finalize(extractor, shutil.rmtree, folder, ignore_errors=True)
    return extractor


def _joined(sources: list[dict[str, Any]], language: str | None) -> dict[str, Any]:
    """One source for a table that holds rows of these corpora. A given `language` wins."""
    joined: dict[str, Any] = {"kind": "table", "corpus": "", "name": "a table"}
    if len(sources) == 1:
        joined |= sources[0]
    elif sources:
        joined["name"] = " + ".join(source["name"] for source in sources)
        joined["corpus"] = "+".join(dict.fromkeys(source["corpus"] for source in sources))
    if any(source.get("made_up") for source in sources):
        joined["made_up"] = True
    languages = [language] if language else sorted({source["language"] for source in sources})
    if len(languages) > 1:
        raise UserError(
            f"The table holds corpora in {' and '.join(languages)}. Say which language the model "
            f'is for, like corpus={{"language": "{languages[0]}"}}.'
        )
    return joined | {"language": languages[0] if languages else "en"}


def _columns_to_map(params: Mapping[str, Any], sources: list[dict[str, Any]]) -> Columns | None:
    """`corpus.columns`, unless `read_corpus` has applied it. Other reader's settings must agree."""
    reader = READERS.choose(params)
    given = [
        key for key, value in reader.values.items() if (key, value) not in READERS.listed.items()
    ]
    wanted = reader.settings.model_dump(mode="json", include=set(given)) if given else {}
    columns = wanted.pop("columns", None)
    wanted.pop("encoding", None)  # The table has been decoded, one way or another.
    for source in sources:
        for key, value in wanted.items():
            if source["reader"].get(key) != value:
                raise UserError(
                    f"corpus.{key} is {value!r}, but the corpus was not read that way. "
                    "Give it to hgf.read_corpus too."
                )
    is_applied = any(source["reader"].get("columns") == columns for source in sources)
    return None if is_applied else columns
