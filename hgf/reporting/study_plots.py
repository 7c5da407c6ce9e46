"""The plots of a study."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from hgf.reporting.colours import colours_of
from hgf.reporting.plots import shortened
from hgf.reporting.study_rows import Row, difference_of

MARKERS = "o^sDvP*X<>"
NAME_WIDTH = 40  # Characters to a line


def difference_plot(rows: Sequence[Row], reference: str, references: Sequence[str]) -> Figure:
    """Each row's difference from one of the references, with its interval, on dev and on test."""
    names = [textwrap.fill(row["variant"], NAME_WIDTH) for row in rows]
    lines = max(name.count("\n") + 1 for name in names)
    figure = Figure((9, 1.1 + (0.12 + 0.18 * lines) * len(rows)), layout="constrained")
    figure.suptitle(textwrap.fill(f"Weighted F1 against {reference}, with 95% intervals", 100))
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, split in zip(panels, ("dev", "test"), strict=True):
        axes.axvline(0, color="#999", linewidth=1)
        for place, row in enumerate(rows):
            change = difference_of(row, split, reference, references)
            if change["difference"] is not None:
                axes.plot(100 * change["difference"], place, "o", color="#2b6ca3")
            if change["low"] is not None:
                axes.hlines(place, 100 * change["low"], 100 * change["high"], color="#2b6ca3")
        axes.set_yticks(range(len(rows)), names)
        axes.set(xlabel=f"Difference on {split}, in points", ylim=(len(rows) - 0.5, -0.5))
    return figure


def projection_plot(labels: Sequence[str], points: Mapping[str, np.ndarray]) -> Figure:
    """A panel for each plane in `points`, by its title. `labels` has each point's label."""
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
