"""A study's YAML file."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field, ValidationError

from hgf.components.settings import Settings, read_params, read_section
from hgf.corpora.settings import CorpusSettings
from hgf.errors import UserError
from hgf.workspace.parameters import assign, require_known

Values = dict[str, Any]


class StudyFile(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    title: str = ""
    variants: dict[str, Values | None] = Field(min_length=1)
    shared: Values = Field(default_factory=dict)
    reference: str = ""
    seeds: list[int] | None = None
    protocol: str = ""
    published: dict[str, dict[str, float]] = Field(default_factory=dict)


@dataclass(frozen=True)
class Study:
    name: str
    file: StudyFile
    variants: dict[str, Values]  # Those that the workspace can run, with all that each changes
    reference: str


def read_study(path: Path, params: dict[str, Any], overrides: Mapping[str, Any]) -> Study:
    """Check every variant before any runs, and leave out those that need an absent modality."""
    try:
        file = StudyFile.model_validate(read_params(path))
    except ValidationError as error:
        fault = error.errors()[0]
        raise UserError(f"{path}: {'.'.join(map(str, fault['loc']))}: {fault['msg']}.") from error
    if file.reference and file.reference not in file.variants:
        raise UserError(f"{path}: the reference '{file.reference}' is not one of its variants.")
    shared = file.shared | ({"train.seeds": file.seeds} if file.seeds else {}) | dict(overrides)
    available, variants = _modalities(params, dict(overrides)), {}
    for name, own in file.variants.items():
        try:
            if _modalities(params, shared | (own or {})) <= available:
                variants[name] = shared | (own or {})
        except UserError as error:
            message = str(error).removeprefix("params.yaml: ")
            raise UserError(f"{path}, variant '{name}': {message}") from error
    if not variants:
        raise UserError(f"{path}: every variant needs a modality that corpus.modalities lacks.")
    reference = file.reference if file.reference in variants else next(iter(variants))
    return Study(path.stem, file, variants, reference)


def _modalities(params: dict[str, Any], values: Values) -> set[str]:
    for key in values:
        require_known(key)
    assign(params := deepcopy(params), values)
    return set(read_section(params, "corpus", CorpusSettings).modalities)
