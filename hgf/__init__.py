"""Emotion recognition in conversation, from raw recordings to a label for each utterance."""

import importlib
from typing import Any

# Each public name and its module, which is imported only when the name is first used
PUBLIC = {
    "load": "hgf.inference.predictor",
    "CorpusReader": "hgf.corpora.reader",
    "Network": "hgf.models.network",
    "Batch": "hgf.graphs.graph",
    "Output": "hgf.models.heads",
    "Settings": "hgf.components.settings",
    "Utterance": "hgf.data.schema",
    "Clip": "hgf.data.schema",
    "UserError": "hgf.errors",
}
__all__ = list(PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in PUBLIC:
        raise AttributeError(f"module 'hgf' has no attribute '{name}'")
    return getattr(importlib.import_module(PUBLIC[name]), name)


def __dir__() -> list[str]:
    return __all__
