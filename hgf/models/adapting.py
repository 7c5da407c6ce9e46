"""The `start` section of params.yaml: the model that a workspace adapts."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from hgf.components.settings import Settings
from hgf.data.emotions import counterpart

if TYPE_CHECKING:
    from hgf.graphs.graphset import GraphSet
    from hgf.models.stored import StoredModel


class StartSettings(Settings):
    bundle: str | None = None


def speaking_of(model: "StoredModel", labels: Collection[str]) -> "StoredModel":
    """The model with its labels spelt as the corpus spells them: its `joy` may be their `happy`."""
    names = [counterpart(label, labels) or label for label in model.labels]
    return replace(model, labels=names) if len(set(names)) == len(names) else model


def read_start(settings: StartSettings, train: "GraphSet") -> "StoredModel | None":
    """None, too, if the corpus has none of its modalities: then there is nothing to keep."""
    if not settings.bundle:
        return None
    from hgf.models.stored import StoredModel

    model = StoredModel.read(Path(settings.bundle, "model.safetensors"))
    return speaking_of(model, train.labels) if model.dims.keys() & train.dims.keys() else None
