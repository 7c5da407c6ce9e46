"""Emotion recognition in conversation, from raw recordings to a label for each utterance."""

import importlib
from typing import Any

__version__ = "0.3.0"

# Each public name and its module. A module is imported when its name is first used, since
# PyTorch alone takes seconds. __init__.pyi gives editors and type checkers the same names.
PUBLIC = {
    "read_corpus": "hgf.api.corpus",
    "extract": "hgf.api.features",
    "open_features": "hgf.api.workspace",
    "train": "hgf.api.training",
    "evaluate": "hgf.api.scoring",
    "compare": "hgf.api.comparison",
    "load": "hgf.inference.predictor",
    "Predictor": "hgf.inference.predictor",
    "Media": "hgf.media.arrays",
    "UserError": "hgf.errors",
    # For a component of one's own
    "CorpusReader": "hgf.corpora.reader",
    "Utterance": "hgf.data.schema",
    "Clip": "hgf.data.schema",
    "Extractor": "hgf.features.extractor",
    "read_sound": "hgf.features.reading",
    "read_frames": "hgf.features.reading",
    "Vectors": "hgf.vectors",
    "Network": "hgf.models.network",
    "sole_head": "hgf.models.network",
    "Batch": "hgf.graphs.graph",
    "Output": "hgf.models.heads",
}
__all__ = list(PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in PUBLIC:
        raise AttributeError(f"module 'hgf' has no attribute '{name}'")
    return getattr(importlib.import_module(PUBLIC[name]), name)


def __dir__() -> list[str]:
    return __all__
