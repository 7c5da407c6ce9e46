"""Utterances on disk, as Parquet."""

import json
from collections.abc import Iterable
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from hgf.data.schema import Clip, Utterance
from hgf.data.store import FORMAT_VERSION, atomic, require_known_version


def write_manifest(path: Path, utterances: Iterable[Utterance]) -> None:
    """Store `utterances` at `path`, with a column for each field."""
    rows = [asdict(utterance) for utterance in utterances]
    columns = {}
    for field in fields(Utterance):
        columns[field.name] = [row[field.name] for row in rows]
    header = json.dumps({"kind": "manifest", "version": FORMAT_VERSION})
    with atomic(path) as partial:
        parquet.write_table(pa.table(columns, metadata={"hgf": header}), partial)


def read_manifest(path: Path) -> list[Utterance]:
    """The utterances that `write_manifest` stored at `path`."""
    table = parquet.ParquetFile(path).read()  # read_table would import pandas.
    require_known_version(path, json.loads(table.schema.metadata[b"hgf"])["version"])
    utterances = []
    for row in table.to_pylist():
        row["audio"] = _clip(row["audio"])
        row["video"] = _clip(row["video"])
        utterances.append(Utterance(**_frozen(row)))
    return utterances


def _clip(row: dict[str, Any] | None) -> Clip | None:
    return Clip(**_frozen(row)) if row else None


def _frozen(row: dict[str, Any]) -> dict[str, Any]:
    """Parquet gives lists where the dataclasses hold tuples."""
    return {name: tuple(value) if isinstance(value, list) else value for name, value in row.items()}
