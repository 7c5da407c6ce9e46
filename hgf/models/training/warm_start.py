"""Start a model from one that was trained before, perhaps on other labels or modalities."""

from collections.abc import Mapping
from itertools import accumulate

import torch
from torch import Tensor

from hgf.errors import UserError
from hgf.models.stored import StoredModel

Places = tuple[list[int], list[int]]  # Where the same things lie in the new model and in the old
MARGIN = 0.01  # In a bias


def take_weights(model: StoredModel, start: StoredModel) -> list[str]:
    """Copy each of `start`'s weights that fits by name and shape, and give their names.

    Rows for classes are matched by label; a new label starts just under the mean of those, so that
    it changes no answer. Columns for the joined features are matched by modality; a new modality's
    are zero, so that it joins at no effect.
    """
    weights, known = model.network.state_dict(), start.network.state_dict()
    classes, columns = len(model.labels), sum(model.dims.values())
    by_class = _doubling_axes(model, model.dims, 2 * classes, classes)
    by_column = _doubling_axes(model, {m: 2 * n for m, n in model.dims.items()}, classes, columns)
    labels = _matched(dict.fromkeys(model.labels, 1), dict.fromkeys(start.labels, 1))
    features = _matched(model.dims, start.dims)
    if not features[0]:
        raise UserError(
            f"The model to start from reads {_described(start)}, and this corpus gives "
            f"{_described(model)}. Keep one of its modalities, with the same extractor."
        )
    taken = []
    for name, new in weights.items():
        if (old := known.get(name)) is None or old.ndim != new.ndim:
            continue
        joined = [axis for axis in by_column[name] if old.shape[axis] == sum(start.dims.values())]
        places = dict.fromkeys(by_class[name], labels) | dict.fromkeys(joined, features)
        sizes = dict.fromkeys(by_class[name], len(start.labels)) | {a: old.shape[a] for a in joined}
        if old.shape == tuple(sizes.get(axis, size) for axis, size in enumerate(new.shape)):
            if joined:
                new.zero_()
            _copy(new, old.to(new.device), places)
            for axis in by_class[name] if labels[0] else ():
                rows = new.movedim(axis, 0)
                unknown = [row for row in range(classes) if row not in labels[0]]
                rows[unknown] = rows[labels[0]].mean(dim=0) - MARGIN * (new.ndim == 1)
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
    return {
        name: [
            axis
            for axis, sizes in enumerate(
                zip(weight.shape, larger.get(name, weight).shape, strict=True)
            )
            if sizes == (size, 2 * size)
        ]
        for name, weight in network.state_dict().items()
    }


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
    to, of = (
        torch.meshgrid(
            [
                torch.tensor(places[axis][side], dtype=torch.long)
                if axis in places
                else torch.arange(size)
                for axis, size in enumerate(new.shape)
            ],
            indexing="ij",
        )
        for side in (0, 1)
    )
    new[to] = old[of]
