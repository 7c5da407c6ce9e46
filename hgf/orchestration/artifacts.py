"""A run's scores, on its page in Prefect."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from prefect import get_run_logger
from prefect.artifacts import create_markdown_artifact

from hgf.data.store import read_json
from hgf.studies.comparison import shown_scores
from hgf.workspace import paths

SCORES = {"weighted_f1": "Weighted F1", "macro_f1": "Macro F1", "accuracy": "Accuracy"}


def publish_scores(workspace: Path) -> dict[str, Any]:
    """Publish the scores and confusion matrix of a finished `workspace`, and give its metrics."""
    results = read_json(workspace / paths.summary("evaluate"))
    metrics = results["metrics"]
    labels = [_as_text(label) for label in results["labels"]]
    report = workspace / paths.REPORTS / "report.html"
    scores = []
    for name in ("dev", "test", "majority"):
        scores.append([name] + [f"{metrics[name][score]:.4f}" for score in SCORES])
    create_markdown_artifact(
        _table(["Split", *SCORES.values()], scores) + f"\nReport: {_as_text(str(report))}\n",
        key="scores",
        description=f"Means over {len(results['seeds'])} seeds.",
    )
    counts = []
    for label, row in zip(labels, results["confusion"], strict=True):
        counts.append([label] + [f"{count:.1f}" for count in row])
    create_markdown_artifact(
        _table(["True label", *labels], counts),
        key="confusion-matrix",
        description="Test utterances by true label and predicted label, as means over seeds.",
    )
    get_run_logger().info("Test weighted F1 %.4f; see %s", metrics["test"]["weighted_f1"], report)
    return dict(metrics)


def publish_studies(tables: Mapping[str, Sequence[Mapping[str, Any]]], page: Path) -> None:
    """Publish each study's rows from `tables`, with the path of the `page` that has the rest."""
    parts = []
    for name, rows in tables.items():
        cells = [
            [
                _as_text(row["variant"]),
                *shown_scores(row),
                row["test_verdict"] or "",
            ]
            for row in rows
        ]
        parts.append(_table([_as_text(name), "Dev", "Test", "Against the reference"], cells))
    create_markdown_artifact(
        "\n".join([*parts, f"Page: {_as_text(str(page))}"]),
        key="studies",
        description="Weighted F1, as means over seeds.",
    )


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def _as_text(text: str) -> str:
    """Escape punctuation, so that it is read as neither Markdown nor HTML."""
    return re.sub(r"[^\w ]|_", lambda match: f"&#{ord(match[0])};", text)
