"""The report's plots."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

SPLIT_COLOURS = {"train": "#2b6ca3", "dev": "#e69f00", "test": "#5a5a5a"}
SPLIT_HATCHES = {"train": "", "dev": "///", "test": "..."}
LINE_STYLES = ("-", "--", ":", "-.")
MAX_LABELS_WITH_NUMBERS = 16
LONGEST_LABEL = 20  # Characters


def confusion_plot(counts: Sequence[Sequence[float]], labels: Sequence[str]) -> Figure:
    """Where each true label's utterances went. A label that none has gets an empty row."""
    matrix = np.array(counts)
    shares = matrix / matrix.sum(axis=1, keepdims=True).clip(min=1e-9)
    side = min(10, 2.4 + 0.45 * len(labels))
    figure = Figure((side, side), layout="constrained")
    axes = figure.subplots()
    axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, edgecolors="white", linewidth=0.5)
    places = np.arange(len(labels)) + 0.5
    axes.set_xticks(places, shortened(labels), rotation=40, ha="right")
    axes.set_yticks(places, shortened(labels))
    axes.set(xlabel="Predicted", ylabel="True label", aspect="equal", ylim=(len(labels), 0))
    if len(labels) <= MAX_LABELS_WITH_NUMBERS:
        for (row, column), share in np.ndenumerate(shares):
            colour = "white" if share > 0.55 else "black"
            text = f"{share:.0%}" if matrix[row].any() else ""
            axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", c=colour)
    return figure


def label_plot(counts: Mapping[str, Mapping[str, int]]) -> Figure:
    """Bars for the number of utterances, by split and then label."""
    labels = sorted({label for split in counts.values() for label in split})
    figure = Figure((9, 3.2), layout="constrained")
    axes = figure.subplots()
    places = np.arange(len(labels))
    for offset, (split, found) in enumerate(counts.items(), start=-1):
        heights = [found.get(label, 0) for label in labels]
        look = {"color": SPLIT_COLOURS[split], "hatch": SPLIT_HATCHES[split], "edgecolor": "white"}
        bars = axes.bar(places + 0.28 * offset, heights, 0.28, label=split, **look)  # type: ignore[arg-type]
        if len(labels) <= MAX_LABELS_WITH_NUMBERS:
            axes.bar_label(bars, fontsize=8)
    axes.set_xticks(places, shortened(labels), rotation=0 if len(labels) <= 8 else 60)
    axes.set_ylabel("Utterances")
    figure.legend(frameon=False, loc="outside right upper")
    return figure


def curves_plot(runs: Mapping[str, Mapping[str, Any]]) -> Figure:
    """Loss and dev score for each named run, with a dot on the epoch that was kept."""
    figure = Figure((9, 3), layout="constrained")
    panels = {"loss": "Training loss", "dev_weighted_f1": "Dev weighted F1"}
    for axes, (key, title) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        for number, (name, run) in enumerate(runs.items()):
            axes.plot(
                [epoch["epoch"] for epoch in run["history"]],
                [epoch.get(key) for epoch in run["history"]],
                linestyle=LINE_STYLES[number % len(LINE_STYLES)],
                marker="o",
                markevery=[epoch["epoch"] == run["epoch"] for epoch in run["history"]],
                label=name if key == "loss" else None,
            )
        axes.set(xlabel="Epoch", ylabel=title)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    figure.legend(frameon=False, loc="outside right upper")
    return figure


def reliability_plot(calibration: Mapping[str, Mapping[str, Any]]) -> Figure:
    """The share that is right against confidence, before and after the temperature."""
    figure = Figure((4.2, 4.2), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="#999", linewidth=1)
    looks = {"before": ("#c77700", "--", "s"), "after": ("#2b6ca3", "-", "o")}
    for name, found in calibration.items():
        colour, line, marker = looks[name]
        bins = found["bins"]
        points = [row["confidence"] for row in bins], [row["accuracy"] for row in bins]
        axes.plot(*points, color=colour, linestyle=line, marker=marker, markersize=4, label=name)
        sizes = [600 * row["share"] for row in bins]
        axes.scatter(*points, s=sizes, c=colour, marker=marker, alpha=0.3, clip_on=False)
    axes.set(xlabel="Confidence", ylabel="Share that is right", xlim=(0, 1.05), ylim=(0, 1.05))
    if len(calibration) > 1:
        axes.legend(frameon=False, loc="lower right")
    return figure


def shortened(labels: Sequence[str]) -> list[str]:
    """Long labels lose their middles. Any that would then be equal are numbered."""
    half = LONGEST_LABEL // 2
    cut = [x if len(x) <= LONGEST_LABEL else f"{x[:half]}…{x[1 - half :]}" for x in labels]
    return [x if cut.count(x) == 1 else f"{x} ({n})" for n, x in enumerate(cut, start=1)]
