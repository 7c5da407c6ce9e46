"""One self-contained HTML page, from the summaries that the stages wrote."""

from collections.abc import Mapping
from typing import Any

from hgf.reporting.flags import FLAG_MEANINGS
from hgf.reporting.pages import render_page
from hgf.reporting.plots import (
    confusion_plot,
    curves_plot,
    label_plot,
    plot_style,
    reliability_plot,
)


def render_report(stages: Mapping[str, Mapping[str, Any]]) -> str:
    """`stages` holds each stage's summary by name; an empty one had nothing to do."""
    results, audit = stages["evaluate"], stages["prepare"]["audit"]
    runs = {f"seed {run['seed']}": run for run in results["runs"]}
    with plot_style():
        plots = {
            "confusion": confusion_plot(results["confusion"], results["labels"]),
            "labels": label_plot(
                {name: split["labels"] for name, split in audit["splits"].items()}
            ),
            "reliability": reliability_plot(results["calibration"]["test"]),
            "training": curves_plot(runs),
            "finetune": "history" in stages["finetune"]
            and curves_plot({"encoder": stages["finetune"]}),
        }
    flagged: dict[str, list[str]] = {}
    for key, flags in stages["graphs"]["flags"].items():
        for flag in flags:
            flagged.setdefault(flag, []).append(key)
    return render_page(
        "report.html.jinja",
        stages=stages,
        results=results,
        metrics=results["metrics"],
        audit=audit,
        findings=[finding for finding in audit["findings"] if finding["kind"] not in flagged],
        plots=plots,
        flagged=flagged,
        meanings=FLAG_MEANINGS,
        parameters=_parameters(stages),
        versions=_versions(stages),
    )


def _parameters(stages: Mapping[str, Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    runs = stages["evaluate"]["runs"]
    sections = {
        "corpus" if name == "prepare" else name: summary["settings"]
        for name, summary in stages.items()
        if "settings" in summary
    }
    seeds = [run["seed"] for run in runs]
    return sections | {"model": runs[0]["model"], "train": {"seeds": seeds} | runs[0]["settings"]}


def _versions(stages: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """Cached stages may have run under different versions: all are listed."""
    summaries = [*stages.values(), *stages["evaluate"]["runs"]]
    return sorted({f"{name} {v}" for s in summaries for name, v in s.get("versions", {}).items()})
