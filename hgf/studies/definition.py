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
    name: str
    file: StudyFile
    variants: dict[str, Values]  # Those that the workspace can run, with all that each changes
    reference: str
    left_out: list[str]
    searches: dict[str, Values]  # The rows that a search will give, with what each starts from

    def parts(self, values: Values, params: dict[str, Any]) -> list[Values]:
        """What each of a variant's runs changes besides: its fold, and its fine-tuning seed."""
        params = _assigned(params, values)
        count = None if "corpus.fold" in values else _corpus(params).folds
        folds = [{"corpus.fold": fold} for fold in range(count or 0)]
        seeds = read_section(params, "train", TrainSettings).seeds
        # Each encoder has training seeds of its own, so that the encoders share no luck.
        encoders = [
            {"finetune.seed": n, "train.seeds": [seed + n * (max(seeds) + 1) for seed in seeds]}
            for n in dict.fromkeys(self.file.finetune_seeds)
        ]
        return [fold | encoder for encoder in encoders or [{}] for fold in folds or [{}]]


def read_study(path: Path, params: dict[str, Any], overrides: Mapping[str, Any]) -> Study:
    """Check every variant before any runs, and leave out those that need an absent modality."""
    file = read_study_file(path)
    shared = file.shared | ({"train.seeds": file.seeds} if file.seeds else {}) | dict(overrides)
    of_corpus = {key: value for key, value in overrides.items() if key == "corpus.modalities"}
    available = set(_corpus(_assigned(params, of_corpus)).modalities)
    variants, searches, left_out, references = {}, {}, [], []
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
        references += [name] * (file.reference in (name, base))
    if not variants:
        raise UserError(f"{path}: every variant needs a modality that corpus.modalities lacks.")
    bases = [*file.variants] or [UNNAMED]
    if file.reference not in ("", *bases, *variants, *left_out, *searches):
        raise UserError(f"{path}: the reference '{file.reference}' is not one of its variants.")
    if stray := [
        name for name in (file.search and file.search.variants) or [] if name not in bases
    ]:
        raise UserError(f"{path}: search.variants names '{stray[0]}', which is not a variant.")
    if twice := sorted(n for n in [*file.predictions, *searches] if n in variants):
        raise UserError(f"{path}: two rows would be named '{twice[0]}'. Rename one.")
    reference = file.reference if file.reference in searches else [*references, *variants][0]
    return Study(path.stem, file, variants, reference, left_out, searches)


def describe(values: Values) -> str:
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
        name = ", ".join(filter(None, [base if file.variants or not cell else "", describe(cell)]))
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
    assign(params := deepcopy(params), values)
    return params


def _corpus(params: dict[str, Any]) -> CorpusSettings:
    return read_section(params, "corpus", CorpusSettings)
