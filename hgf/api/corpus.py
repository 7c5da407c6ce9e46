"""A corpus as a DataFrame in the layout of our own table, and back."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hgf.components.settings import read_section
from hgf.corpora import reading
from hgf.corpora.columns import Columns
from hgf.corpora.corpus import Corpus
from hgf.corpora.export import as_table
from hgf.corpora.prepare import source_of
from hgf.corpora.readers.table import corpus_of
from hgf.corpora.settings import READERS, CorpusSettings
from hgf.data.schema import MODALITIES
from hgf.errors import UserError
from hgf.files.sheets import column_name, rows_of
from hgf.media.arrays import Media, write_recording
from hgf.vectors import Vectors

ALWAYS_SHOWN = ("split", "dialogue", "utterance", "speaker", "text", "label")
# Columns that a file's table lacks: a pickle's features, and which corpus of a mix a row is from
FEATURES = {modality: f"x_{modality}" for modality in MODALITIES}
ORIGIN = "corpus"
# How the corpus was read, as JSON. It is a column, since pandas drops `attrs` in a merge.
SOURCE = "hgf_source"


def read_corpus(kind: str, root: str | Path, **settings: Any) -> pd.DataFrame:
    """Read a corpus as a DataFrame, with a row for each utterance.

    Its index is each utterance's id, and its columns are those of a corpus table. The last,
    `hgf_source`, tells `extract` the corpus's name and language, and whether it is made up.

    Args:
        kind: A built-in reader, such as `table` or `meld`, or the path of your own reader's file.
        root: The corpus's folder or table.
        **settings: Other keys of the `corpus` section of params.yaml, such as `language="de"`.
    """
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
    source = {
        "source": source_of(corpus, chosen),
        "settings": chosen.model_dump(include={"modalities", "min_coverage"} & {*settings}),
        "reader": READERS.named(chosen.kind, chosen.own).settings.model_dump(mode="json"),
    }
    table[SOURCE] = table.attrs[SOURCE] = json.dumps(source)  # `attrs` outlast a choice of columns.
    return table


def sources_of(table: Any) -> list[dict[str, Any]]:
    """What `read_corpus` noted of each corpus that has rows in the table."""
    notes = [record.get(SOURCE) for record in _records(table)]
    found = dict.fromkeys(text for text in notes if isinstance(text, str))
    if not found and SOURCE in getattr(table, "attrs", {}):
        return [json.loads(table.attrs[SOURCE])]
    try:
        return [json.loads(text) for text in found]
    except ValueError as error:
        raise UserError(f"The column {SOURCE} has been changed. Read the corpus again.") from error


@contextmanager
def corpus_in(table: Any, columns: Columns | None = None) -> Iterator[Corpus]:
    """The table as a corpus. Media that are arrays are files for as long as the block runs.

    `columns` says which of the table's columns are ours, as `corpus.columns` does.
    """
    records = _records(table)
    media_names = {column_name(name) for name in (columns or {}).get("media", ["media"])}
    with tempfile.TemporaryDirectory() as folder:
        files: dict[int, Path] = {}
        extras = []
        rows = []
        for record in records:
            row = dict(record)
            row.pop(SOURCE, None)
            extras.append({name: row.pop(name, None) for name in (ORIGIN, *FEATURES.values())})
            for name, cell in record.items():
                if isinstance(cell, tuple | Media) and column_name(str(name)) in media_names:
                    if id(cell) not in files:
                        own = Path(folder, str(len(files)))
                        own.mkdir()
                        files[id(cell)] = write_recording(cell, own)
                    row[name] = files[id(cell)]
            rows.append(row)
        yield _with_extras(corpus_of(rows_of(rows), Path(), columns), rows, extras)


def _records(table: Any) -> list[dict[str, Any]]:
    if isinstance(table, pd.DataFrame):
        return list(table.to_dict("records"))
    if isinstance(table, list):
        return [dict(record) for record in table]
    raise UserError("Give a DataFrame, such as hgf.read_corpus returns, or a list of dicts.")


def _with_extras(
    corpus: Corpus, records: list[dict[str, Any]], extras: list[dict[str, Any]]
) -> Corpus:
    """The corpus with each row's features and origin, which a table in a file cannot hold."""
    if all(value is None for value in chain.from_iterable(map(dict.values, extras))):
        return corpus
    names = ("split", "dialogue", "utterance")
    by_row = {}
    for record, extra in zip(records, extras, strict=True):
        by_row[tuple(str(record.get(name)) for name in names)] = extra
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
