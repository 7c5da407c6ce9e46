"""Start a model from one that was trained before, perhaps on other labels or modalities."""

from collections.abc import Mapping
from itertools import accumulate

import torch
from torch import Tensor

from hgf.errors import UserError
from hgf.models.stored import StoredModel

Places = tuple[list[int], list[int]]  # Where the same things lie in the new model and in the old
MARGIN = 0.01  # How far a new label's bias starts under the others' mean


def take_weights(model: StoredModel, start: StoredModel) -> list[str]:
    """Copy each of `start`'s weights that fits by name and shape, and give their names.

    Rows for classes are matched by label; a new label starts just under the mean of those, so that
    it changes no answer. Columns for the joined features are matched by modality; a new modality's
    are zero, so that it joins at no effect.
    """
    weights = model.network.state_dict()
    known = start.network.state_dict()
    classes = len(model.labels)
    doubled_dims = {modality: 2 * width for modality, width in model.dims.items()}
    class_axes = _doubling_axes(model, model.dims, 2 * classes, classes)
    feature_axes = _doubling_axes(model, doubled_dims, classes, sum(model.dims.values()))
    labels = _matched(dict.fromkeys(model.labels, 1), dict.fromkeys(start.labels, 1))
    features = _matched(model.dims, start.dims)
    if not features[0]:
        raise UserError(
            f"The model to start from reads {_described(start)}, and this corpus gives "
            f"{_described(model)}. Keep one of its modalities, with the same extractor."
        )
    old_columns = sum(start.dims.values())
    new_rows = [row for row in range(classes) if row not in labels[0]]
    taken = []
    for name, new in weights.items():
        old = known.get(name)
        if old is None or old.ndim != new.ndim:
            continue
        joined_axes = [axis for axis in feature_axes[name] if old.shape[axis] == old_columns]
        places = dict.fromkeys(class_axes[name], labels) | dict.fromkeys(joined_axes, features)
        old_sizes = dict.fromkeys(class_axes[name], len(start.labels))
        old_sizes |= dict.fromkeys(joined_axes, old_columns)
        if old.shape != tuple(old_sizes.get(axis, size) for axis, size in enumerate(new.shape)):
            continue
        if joined_axes:
            new.zero_()
        _copy(new, old.to(new.device), places)
        if labels[0]:
            margin = MARGIN if new.ndim == 1 else 0
            for axis in class_axes[name]:
                rows = new.movedim(axis, 0)
                rows[new_rows] = rows[labels[0]].mean(dim=0) - margin
        taken.append(name)
    for modality, width in model.dims.items():
        if start.dims.get(modality) != width:
            model.network.mute(modality)
    return taken


def _described(model: StoredModel) -> str:
    return ", ".join(f"{modality} ({width:,} wide)" for modality, width in model.dims.items())


def _doubling_axes(
    model: StoredModel, dims: Mapping[str, int], classes: int, size: int
) -> dict[str, list[int]]:
    """Each weight's axes of this size that double in a model made with these arguments.

    Asking the model's own class means that a user's model need declare nothing.
    """
    network = model.network
    larger = type(network)(network.settings, dims, classes).state_dict()
    axes = {}
    for name, weight in network.state_dict().items():
        pairs = zip(weight.shape, larger.get(name, weight).shape, strict=True)
        axes[name] = [axis for axis, pair in enumerate(pairs) if pair == (size, 2 * size)]
    return axes


def _matched(new: Mapping[str, int], old: Mapping[str, int]) -> Places:
    """For named runs that are laid end to end: those with the same name and length in both."""
    shared = [name for name in new if old.get(name) == new[name]]

    def places(runs: Mapping[str, int]) -> list[int]:
        ends = dict(zip(runs, accumulate(runs.values()), strict=True))
        return [place for name in shared for place in range(ends[name] - runs[name], ends[name])]

    return places(new), places(old)


def _copy(new: Tensor, old: Tensor, places: Mapping[int, Places]) -> None:
    if not places:
        new.copy_(old)
        return
    targets = []
    sources = []
    for axis, size in enumerate(new.shape):
        in_new, in_old = places.get(axis, (list(range(size)), list(range(size))))
        targets.append(torch.tensor(in_new, dtype=torch.long))
        sources.append(torch.tensor(in_old, dtype=torch.long))
    new[torch.meshgrid(targets, indexing="ij")] = old[torch.meshgrid(sources, indexing="ij")]
