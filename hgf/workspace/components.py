"""The sections of params.yaml that name a component."""

from collections.abc import Mapping
from typing import Any

from hgf.components.kind import Kind
from hgf.components.settings import read_section
from hgf.corpora.settings import READERS, CorpusSettings
from hgf.features.choice import EXTRACTORS, ExtractorSettings, name_of
from hgf.models.settings import MODELS, ModelSettings

KINDS: dict[str, Kind] = {"corpus": READERS, "model": MODELS, **EXTRACTORS}


def component_of(section: str, params: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """Its name, and the values that the section gives it."""
    if section == "corpus":
        corpus = read_section(params, section, CorpusSettings)
        return corpus.kind, corpus.own
    if section == "model":
        model = read_section(params, section, ModelSettings)
        return model.name, model.own
    return name_of(section, params), read_section(params, section, ExtractorSettings).own
