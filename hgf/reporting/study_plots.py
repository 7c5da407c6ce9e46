"""The plots of a study."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from hgf.reporting.colours import colours_of
from hgf.reporting.plots import shortened

MARKERS = "o^sDvP*X<>"


def difference_plot(rows: Sequence[Mapping[str, Any]]) -> Figure:
    figure = Figure((9, 0.9 + 0.3 * len(rows)), layout="constrained")
    splits = [s for s in ("dev", "test") if any(row[f"{s}_low"] is not None for row in rows)]
    [panels] = figure.subplots(1, len(splits), sharex=True, sharey=True, squeeze=False)
    for axes, split in zip(panels, splits, strict=True):
        axes.axvline(0, color="#999", linewidth=1)
        for place, row in enumerate(rows):
            if row[f"{split}_low"] is not None:
                low, value, high = (
                    100 * row[f"{split}_{p}"] for p in ("low", "difference", "high")
                )
                axes.plot([low, value, high], [place] * 3, "o-", color="#2b6ca3", markevery=[1])
        axes.set_yticks(range(len(rows)), shortened([row["variant"] for row in rows], 48))
        axes.set(xlabel=f"Difference on {split}, in points", ylim=(len(rows) - 0.5, -0.5))
    return figure


def projection_plot(labels: Sequence[str], points: Mapping[str, np.ndarray]) -> Figure:
    figure = Figure((9, 4), dpi=150, layout="constrained")
    names = sorted(set(labels))
    colours = colours_of(names)
    for axes, (title, plane) in zip(figure.subplots(1, len(points)), points.items(), strict=True):
        for number, name in enumerate(names):
            x, y = plane[np.array(labels) == name].T
            look: Any = {"marker": MARKERS[number % len(MARKERS)], "edgecolors": "#444"}
            axes.scatter(x, y, 18, colours[name], linewidths=0.3, rasterized=True, **look)
        axes.set(title=title, xticks=[], yticks=[])
    figure.legend(
        axes.collections, shortened(names), frameon=False, loc="outside right upper", markerscale=2
    )
    return figure
