"""From a study's file to the runs that it asks for."""

import json
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from hgf.components.settings import read_section
from hgf.corpora.settings import CorpusSettings
from hgf.errors import UserError
from hgf.models.training.settings import TrainSettings
from hgf.reporting.sharing import without_folders
from hgf.studies.file import MOST_RUNS, Range, Search, StudyFile, Values, read_study_file
from hgf.workspace.parameters import assign

UNNAMED = "As set"


@dataclass(frozen=True)
class Study:
    """The rows that a study's file asks for, each with all the parameters that it changes."""

    name: str
    file: StudyFile
    variants: dict[str, Values]  # Those that the workspace can run
    references: list[str]  # The rows that the others are compared with
    left_out: list[str]  # Those that need a modality which the workspace lacks
    searches: dict[str, Values]  # The rows that a search will give, with what each starts from

    def parts(self, values: Values, params: dict[str, Any]) -> list[Values]:
        """What each of a variant's runs changes besides: its fold, and its fine-tuning seed."""
        params = _assigned(params, values)
        count = None if "corpus.fold" in values else _corpus(params).folds
        folds: list[Values] = [{"corpus.fold": fold} for fold in range(count or 0)]
        seeds = read_section(params, "train", TrainSettings).seeds
        encoders: list[Values] = []
        for number in dict.fromkeys(self.file.finetune_seeds):
            # Each encoder has training seeds of its own, so that the encoders share no luck.
            own_seeds = [seed + number * (max(seeds) + 1) for seed in seeds]
            encoders.append({"finetune.seed": number, "train.seeds": own_seeds})
        return [fold | encoder for encoder, fold in product(encoders or [{}], folds or [{}])]


def read_study(path: Path, params: dict[str, Any], overrides: Mapping[str, Any]) -> Study:
    """Check every variant before any runs, and leave out those that need an absent modality.

    `params` are the workspace's, and `overrides` change them for every variant.
    """
    file = read_study_file(path)
    shared = file.shared | ({"train.seeds": file.seeds} if file.seeds else {}) | dict(overrides)
    of_corpus = {key: value for key, value in overrides.items() if key == "corpus.modalities"}
    available = set(_corpus(_assigned(params, of_corpus)).modalities)
    variants: dict[str, Values] = {}
    searches: dict[str, Values] = {}
    left_out: list[str] = []
    first_cells: dict[str, str] = {}  # For each variant, its row at the grid's first point
    for name, base, own in _cells(path, file):
        values = shared | own
        try:
            if not set(_corpus(_assigned(params, values)).modalities) <= available:
                left_out.append(name)
                continue
            if file.finetune_seeds and "finetune.seed" in values:
                raise UserError("finetune_seeds would replace its finetune.seed. Keep one.")
            if file.search and base in (file.search.variants or [base]):
                _check_search(file.search, params, values)
                searches[f"{name}, searched"] = values
        except UserError as error:
            message = str(error).removeprefix("params.yaml: ")
            raise UserError(f"{path}, variant '{name}': {message}") from error
        variants[name] = values
        first_cells.setdefault(base, name)
    if not variants:
        raise UserError(f"{path}: every variant needs a modality that corpus.modalities lacks.")

    bases = [*file.variants] or [UNNAMED]
    searched = file.search.variants if file.search else None
    for name in searched or []:
        if name not in bases:
            raise UserError(f"{path}: search.variants names '{name}', which is not a variant.")
    for name in (*file.predictions, *searches):
        if name in variants:
            raise UserError(f"{path}: two rows would be named '{name}'. Rename one.")
    rows = [*variants, *searches, *file.predictions]
    references = []
    for name in [file.reference] if isinstance(file.reference, str) else file.reference:
        if name in rows or name in first_cells:
            references.append(name if name in rows else first_cells[name])
        elif name not in ("", *bases, *left_out):
            raise UserError(f"{path}: the reference '{name}' is not one of its variants.")
    references = list(dict.fromkeys(references)) or rows[:1]
    return Study(path.stem, file, variants, references, left_out, searches)


def describe(values: Values) -> str:
    """The values as `key=value, …`, with no folder outside the workspace."""
    texts = (f"{k}={v if isinstance(v, str) else json.dumps(v)}" for k, v in values.items())
    return ", ".join(map(without_folders, texts))


def _cells(path: Path, file: StudyFile) -> Iterator[tuple[str, str, Values]]:
    """Each variant at each point of the grid: its name, the variant's name, and its values."""
    variants = file.variants or {UNNAMED: None}
    if len(variants) * prod(map(len, file.grid.values())) > MOST_RUNS:
        raise UserError(f"{path} is past the limit of {MOST_RUNS:,} variants. Try `search`.")
    names = set()
    for (base, own), *point in product(variants.items(), *file.grid.values()):
        cell = dict(zip(file.grid, point, strict=True))
        if both := cell.keys() & (own or {}).keys():
            raise UserError(f"{path}: the grid and '{base}' both set {min(both)}. Keep one.")
        name = base
        if cell:
            name = f"{base}, {describe(cell)}" if file.variants else describe(cell)
        if name in names:
            raise UserError(f"{path}: two points of the grid would be named '{name}'. Keep one.")
        names.add(name)
        yield name, base, (own or {}) | cell


def _check_search(search: Search, params: dict[str, Any], values: Values) -> None:
    if _corpus(_assigned(params, values)).folds and "corpus.fold" not in values:
        raise UserError(
            "A search over all folds would choose on test, since one fold's dev is another's "
            "test. Search without corpus.folds, or in one corpus.fold."
        )
    for key, space in search.settings.items():
        if key.endswith((".seed", ".seeds")) or (
            key.startswith("corpus.") and key != "corpus.modalities"
        ):
            raise UserError(f"A search over {key} would only find luck or an easier dev set.")
        for value in (space.low, space.high) if isinstance(space, Range) else space:
            _assigned(params, values | {key: value})


def _assigned(params: dict[str, Any], values: Values) -> dict[str, Any]:
    params = deepcopy(params)
    assign(params, values)
    return params


def _corpus(params: dict[str, Any]) -> CorpusSettings:
    return read_section(params, "corpus", CorpusSettings)
