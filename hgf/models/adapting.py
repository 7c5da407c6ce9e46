"""The `start` section of params.yaml: the model that training starts from, and its labels."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hgf.components.settings import Settings
from hgf.compute.progress import note
from hgf.data.emotions import counterpart
from hgf.data.schema import Utterance, training_labels
from hgf.data.store import read_json
from hgf.errors import UserError

if TYPE_CHECKING:
    from hgf.graphs.graphset import GraphSet
    from hgf.models.stored import StoredModel


class StartSettings(Settings):
    bundle: str | None = None

    def file(self, name: str) -> Path:
        """One of the bundle's files."""
        path = Path(self.bundle or "", name).expanduser()
        if not path.is_file():
            raise UserError(f"start.bundle is {self.bundle}, which holds no {name}.")
        return path

    def index(self) -> dict[str, Any]:
        """What the bundle says of itself, or nothing if there is no bundle."""
        return dict(read_json(self.file("bundle.json"))) if self.bundle else {}


def labels_to_learn(
    utterances: Sequence[Utterance], modalities: Collection[str], start: StartSettings
) -> list[str]:
    """The labels of the model to be trained. When adapting, a note says whose they are."""
    own = training_labels(utterances)
    index = start.index()
    if not index or index["dims"].keys().isdisjoint(modalities):
        return own
    labels = labels_after_adapting(utterances, index["labels"])
    known = _spelt_as(index["labels"], labels)
    kept = [label for label in labels if label not in own]
    new = [label for label in own if label not in known]
    dropped = [label for label in known if label not in labels]
    if new:
        note(
            f"The corpus has a label set of its own, since the starting model lacks "
            f"{', '.join(new)}. Labels of that model that are left out: "
            f"{', '.join(dropped) or 'none'}."
        )
    elif kept:
        note(
            f"The model keeps every label that it knows, though no training utterance has "
            f"{' or '.join(kept)}."
        )
    else:
        note("The model keeps every label that it knows.")
    return labels


def labels_after_adapting(utterances: Sequence[Utterance], known: Sequence[str]) -> list[str]:
    """All the `known` labels, in the corpus's spelling; or the corpus's, if it has any other."""
    own = training_labels(utterances)
    in_dev = sorted({u.label for u in utterances if u.split == "dev" and u.label})
    names = _spelt_as(known, own + in_dev)
    return sorted(names) if set(own) <= set(names) else own


def speaking_of(model: "StoredModel", labels: Collection[str]) -> "StoredModel":
    """The model with its labels spelt as the corpus spells them: its `joy` may be their `happy`."""
    return replace(model, labels=_spelt_as(model.labels, labels))


def read_start(settings: StartSettings, train: "GraphSet") -> "StoredModel | None":
    """The model to start from. There is none if the corpus has none of its modalities."""
    if not settings.bundle:
        return None
    from hgf.models.stored import StoredModel

    model = StoredModel.read(settings.file("model.safetensors"))
    return speaking_of(model, train.labels) if model.dims.keys() & train.dims.keys() else None


def _spelt_as(known: Sequence[str], labels: Collection[str]) -> list[str]:
    names = [counterpart(label, labels) or label for label in known]
    return names if len(set(names)) == len(names) else list(known)
