"""Change and check a workspace's parameters, before any stage runs."""

import difflib
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ruamel.yaml import YAML, CommentedSeq, YAMLError

from hgf.components.kind import Kind
from hgf.components.settings import Settings, read_section
from hgf.corpora.settings import READERS, CorpusSettings
from hgf.errors import UserError
from hgf.features.registry import EXTRACTORS, ExtractorSettings, FacesSettings
from hgf.features.text.settings import FinetuneSettings
from hgf.graphs.settings import GraphSettings
from hgf.models.adapting import StartSettings
from hgf.models.settings import MODELS, ModelSettings
from hgf.models.training.settings import TrainSettings

Params = Mapping[str, Any]
KINDS: dict[str, Kind] = {"corpus": READERS, "model": MODELS, **EXTRACTORS}
SECTIONS: dict[str, type[Settings]] = {
    "corpus": CorpusSettings,
    "audio": ExtractorSettings,
    "faces": FacesSettings,
    "visual": ExtractorSettings,
    "text": ExtractorSettings,
    "finetune": FinetuneSettings,
    "graphs": GraphSettings,
    "model": ModelSettings,
    "train": TrainSettings,
    "start": StartSettings,
}
KEYS = [f"{name}.{key}" for name, settings in SECTIONS.items() for key in settings.model_fields]
KEYS += [f"{name}.{key}" for name, kind in KINDS.items() for key in kind.listed]
# Sections that only some extractors read, and the section that names the extractor
EXTRA_SECTIONS = {"finetune": "text", "faces": "visual"}
PATHS = ("corpus.root", "visual.weights", "finetune.model", "audio.extractor")
LISTS = ("corpus.modalities", "train.seeds")


def each_path(value: Any, change: Callable[[str], str]) -> Any:
    """The value of one of `PATHS`, changed. `finetune.model` may hold several."""
    if isinstance(value, list):
        return [change(str(one)) for one in value]
    return None if value is None else change(str(value))


def require_known(key: str) -> None:
    """Refuse an unknown key. A component's own keys are checked later, with that component."""
    section, _, name = key.partition(".")
    if key not in KEYS and not (section in KINDS and name.isidentifier()):
        nearest = difflib.get_close_matches(key, KEYS, n=1, cutoff=0)[0]
        raise UserError(f"{key} is not a setting. Did you mean {nearest}?")


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """`KEY=VALUE` pairs, with each value read as YAML. A list may go without its brackets."""
    values = {}
    for assignment in assignments:
        key, sign, text = (part.strip() for part in assignment.partition("="))
        if not sign:
            raise UserError(f"'{assignment}' has no value. Write it like train.lr=1e-4.")
        require_known(key)
        if key in LISTS and not text.startswith("["):
            text = f"[{text}]"
        try:
            values[key] = YAML(typ="safe", pure=True).load(text)
        except YAMLError as error:
            raise UserError(f"{assignment}: the value is not valid YAML.") from error
    return values


def assign(params: dict[str, Any], values: Params) -> None:
    """Set `values`, whose keys are like `train.lr`, in `params`, and check the result.

    A component that is replaced takes with it the settings that the new one lacks.
    """
    for section, kind in KINDS.items():
        if kind.key in values and params.get(section):
            _drop_foreign_settings(params, kind, values[kind.key])
    for key, value in values.items():
        require_known(key)
        section, name = key.split(".")
        if isinstance(value, list):
            value = CommentedSeq(value)
            value.fa.set_flow_style()
        params[section] = params.get(section) or {}
        params[section][name] = value
    touched = {key.split(".")[0] for key in values}
    check(params, touched)
    for section in touched & EXTRA_SECTIONS.keys():
        extractor = EXTRACTORS[EXTRA_SECTIONS[section]].choose(params)
        if not extractor.cls.extra_section:
            raise UserError(
                f"The settings under {section} would do nothing: {extractor.name} ignores them."
            )


def check(params: Params, components: Iterable[str] = KINDS) -> None:
    """Check every section, and the own settings of these sections' components."""
    for key in map(str, params):
        if key not in SECTIONS:
            _refuse_stray(key, params[key])
    for section, settings in SECTIONS.items():
        if section != "corpus" or section in params:
            read_section(params, section, settings)
    for section in KINDS.keys() & components:
        KINDS[section].choose(params).check()


def _refuse_stray(key: str, value: Any) -> None:
    """Refuse an unknown key at the top, unless it looks like a section for the user's stages."""
    near = difflib.get_close_matches(key, SECTIONS, n=1, cutoff=0.75)
    owner = next((known for known in KEYS if key in (known, known.split(".")[1])), None)
    if owner or "." in key:
        section, _, name = (owner or key).partition(".")
        fix = f"Write '{name}: …' indented under '{section}:'."
    elif near or not isinstance(value, dict):
        fix = f"Did you mean {near[0]}?" if near else "Indent it under its section."
    else:
        return
    raise UserError(f"params.yaml: '{key}' at the top level would be ignored. {fix}")


def _drop_foreign_settings(params: dict[str, Any], kind: Kind, name: Any) -> None:
    """Remove the present component's settings that the one called `name` does not have."""
    successor = kind.named(name)
    for key, value in kind.choose(params).values.items():
        if (
            key,
            value,
        ) not in kind.listed.items() and key not in successor.cls.Settings.model_fields:
            del params[kind.section][key]
