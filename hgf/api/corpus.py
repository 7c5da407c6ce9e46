"""A corpus as a DataFrame in the layout of our own table, and back."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hgf.components.settings import read_section
from hgf.corpora import reading
from hgf.corpora.corpus import Corpus
from hgf.corpora.export import as_table
from hgf.corpora.prepare import source_of
from hgf.corpora.readers.table import corpus_of
from hgf.corpora.settings import CorpusSettings
from hgf.data.schema import MODALITIES
from hgf.errors import UserError
from hgf.files.sheets import rows_of
from hgf.media.arrays import Media, write_recording
from hgf.vectors import Vectors

ALWAYS_SHOWN = ("split", "dialogue", "utterance", "speaker", "text", "label")
# Columns that a file's table lacks: a pickle's features, and which corpus of a mix a row is from
FEATURES = {modality: f"x_{modality}" for modality in MODALITIES}
ORIGIN = "corpus"


def read_corpus(kind: str, root: str | Path, **settings: Any) -> pd.DataFrame:
    """A row for each utterance, by its id. `settings` are keys of the `corpus` section."""
    section = {"kind": str(kind), "root": str(root), **settings}
    chosen = read_section({"corpus": section}, "corpus", CorpusSettings)
    corpus = reading.read_corpus(chosen)
    keys = pd.Index([utterance.key for utterance in corpus.utterances], name="id")
    table = as_table(corpus).set_index(keys)
    table[ORIGIN] = [utterance.corpus for utterance in corpus.utterances]
    for modality, vectors in corpus.features.items():
        table[FEATURES[modality]] = [vectors.by_key.get(key) for key in keys]
    filled = [name for name in table if name not in ALWAYS_SHOWN and _holds_any(table[name])]
    table = table[[*ALWAYS_SHOWN, *filled]].infer_objects()
    table.attrs["source"] = source_of(corpus, chosen)
    table.attrs["settings"] = chosen.model_dump(
        include={"modalities", "min_coverage"} & {*settings}
    )
    return table


@contextmanager
def corpus_in(table: Any) -> Iterator[Corpus]:
    """Media that are arrays are files for as long as the block runs."""
    if not isinstance(table, pd.DataFrame | list):
        raise UserError("Give a DataFrame, such as hgf.read_corpus returns, or a list of dicts.")
    records = (
        table.to_dict("records") if isinstance(table, pd.DataFrame) else list(map(dict, table))
    )
    with tempfile.TemporaryDirectory() as folder:
        files: dict[int, Path] = {}
        arrays = [record["media"] for record in records if _is_array(record.get("media"))]
        for media in arrays:
            if id(media) not in files:
                (own := Path(folder, str(len(files)))).mkdir()
                files[id(media)] = write_recording(media, own)
        extras = [
            {name: r.pop(name, None) for name in (ORIGIN, *FEATURES.values())} for r in records
        ]
        for record in records:
            if _is_array(record.get("media")):
                record["media"] = files[id(record["media"])]
        corpus = corpus_of(rows_of(records), Path())
        yield _with_extras(corpus, records, extras)


def _with_extras(
    corpus: Corpus, records: list[dict[str, Any]], extras: list[dict[str, Any]]
) -> Corpus:
    if not any(value is not None for extra in extras for value in extra.values()):
        return corpus
    names = ("split", "dialogue", "utterance")
    by_row = {
        tuple(str(r.get(name)) for name in names): x for r, x in zip(records, extras, strict=True)
    }
    try:
        rows = [(u, by_row[u.split, u.dialogue, u.id]) for u in corpus.utterances]
    except KeyError:
        raise UserError(
            f"A table with the column {ORIGIN} or x_… needs split, dialogue and utterance in each "
            "row, and rows for train, dev and test."
        ) from None
    features = {}
    for modality, column in FEATURES.items():
        found = {u.key: np.asarray(x[column], np.float32) for u, x in rows if np.ndim(x[column])}
        if found:
            features[modality] = Vectors(len(next(iter(found.values()))), found)
    utterances = [replace(u, corpus=extra[ORIGIN] or "") for u, extra in rows]
    return replace(corpus, utterances=utterances, features=features)


def _holds_any(column: pd.Series) -> bool:
    return any(np.ndim(value) or not (pd.isna(value) or value == "") for value in column)


def _is_array(media: Any) -> bool:
    return isinstance(media, tuple | Media)
