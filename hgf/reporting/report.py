"""One self-contained HTML page that is safe to share, from the summaries that the stages wrote."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from hgf.data.flags import FLAG_MEANINGS
from hgf.data.schema import SPLITS
from hgf.data.store import write_text
from hgf.evaluation.headline import INTERVAL
from hgf.evaluation.scores import MACRO_F1_MEANING, TITLES
from hgf.files.spreadsheet import write_csv
from hgf.reporting.figures import embed, plot_style
from hgf.reporting.mistakes import write_private
from hgf.reporting.pages import render_page
from hgf.reporting.plots import confusion_plot, curves_plot, label_plot, reliability_plot
from hgf.reporting.sharing import without_folders

Values = Mapping[str, Any]
Stages = Mapping[str, Values]
WIDE_GAP = 0.15
FINDING_MEANINGS = {
    "count_differs": "A count is not the published one",
    "label_not_in_train": "A label that training lacks; all its utterances are missed",
    "rare_label": "A label that under 1% of the training utterances have",
    "shared_media": "A recording that is used in more than one split",
    "shared_speakers": "A split that shares speakers with train",
    "speech_too_fast": "Too many words for its length of sound",
    "speech_too_slow": "Too few words for its length of sound",
    "split_chosen": "The corpus has no splits of its own, or lacks one, so hgf chose",
}


def write_report(folder: Path, stages: Stages, source: Values, private: Values) -> None:
    """The page, its figures as PDF, its tables as CSV, and private/ for words and names."""
    results = stages["evaluate"]
    write_text(folder / "report.html", render_report(stages, source, folder=folder))
    slices = []
    for cut, rows in results["slices"].items():
        slices += [{"by": cut} | row for row in rows]
    splits = []
    for split in (split for split in SPLITS if split in results["metrics"]):
        row = {"split": split} | results["metrics"][split]
        row["weighted_f1_low"], row["weighted_f1_high"] = row.pop(INTERVAL, None) or (None, None)
        splits.append(row)
    for name, rows in {"scores": splits, "classes": results["classes"], "slices": slices}.items():
        if rows:
            write_csv(folder / f"tables/{name}.csv", pd.DataFrame(rows))
    write_private(folder / "private", results, private, source)


def render_report(
    stages: Stages, source: Values, model: str = "", folder: Path | None = None
) -> str:
    """`stages` holds summaries by stage. Only `evaluate`, an `Evaluation.summary()`, is needed.

    `source` may give the data's `name` and `kind`, and say that it is `made_up`. `model` names
    one that was not trained here. `folder` is that of `write_report`.
    """
    results = stages["evaluate"]
    metrics = results["metrics"]
    graphs = stages.get("graphs", {})
    audit = stages.get("prepare", {}).get("audit", {})
    with plot_style():
        figures = folder and folder / "figures"
        plots = {name: embed(figure, name, figures) for name, figure in _figures(stages, audit)}
    flagged = Counter(flag for flags in graphs.get("flags", {}).values() for flag in flags)
    found = Counter(finding["kind"] for finding in audit.get("findings", []))
    parameters = without_folders(_parameters(stages))
    return render_page(
        "report.html.jinja",
        stages=stages,
        source=without_folders(source),
        model=without_folders(model) or parameters.get("model", {}).get("name", "A model"),
        results=results,
        metrics=metrics,
        before=without_folders(results.get("before", {})),
        shown=results["split"],
        called=results.get("called", results["split"]),
        macro_f1=MACRO_F1_MEANING if INTERVAL in metrics[results["split"]] else "",
        splits=[split for split in SPLITS if split in results["seeds"][0]],
        scores={name: title for name, title in TITLES.items() if name in metrics[results["split"]]},
        wide_gap=WIDE_GAP,
        has_private=bool(folder),
        plots=plots,
        audit=audit,
        masked=graphs.get("masked", {}),
        findings={**found, **flagged},
        meanings=FINDING_MEANINGS | FLAG_MEANINGS,
        parameters=parameters,
        encoders=without_folders(_encoders(stages)),
        origins=_origins(stages),
        versions=_versions(stages),
    )


def _figures(stages: Stages, audit: Values) -> Iterator[tuple[str, Figure]]:
    results = stages["evaluate"]
    yield "confusion", confusion_plot(results["confusion"], results["labels"])
    if results["calibration"]:
        yield "reliability", reliability_plot(results["calibration"][results["split"]])
    runs = {f"seed {run['seed']}": run for run in results.get("runs", []) if run["history"]}
    if runs:
        yield "training", curves_plot(runs)
    tuned = {name: run for name, run in _encoders(stages).items() if run.get("history")}
    if tuned:
        yield "finetune", curves_plot(tuned)
    if audit:
        yield "labels", label_plot({s: split["labels"] for s, split in audit["splits"].items()})


def _encoders(stages: Stages) -> dict[str, Values]:
    """How each text encoder was tuned, by what the page calls it."""
    text = stages.get("finetune", {})
    several = enumerate(text.get("encoders", []), start=1)
    return {f"encoder {number}": run for number, run in several} or {"encoder": text}


def _parameters(stages: Stages) -> dict[str, dict[str, Any]]:
    sections = {
        "corpus" if name == "prepare" else name: summary["settings"]
        for name, summary in stages.items()
        if summary.get("settings")
    }
    if runs := stages["evaluate"].get("runs"):
        seeds = [run["seed"] for run in runs]
        sections |= {"model": runs[0]["model"], "train": {"seeds": seeds} | runs[0]["settings"]}
    return sections


def _origins(stages: Stages) -> dict[str, str]:
    found = {"Data SHA-256": stages.get("prepare", {}).get("data_sha256")}
    for name, run in _encoders(stages).items():
        if run.get("revision"):
            found[f"Text {name}'s revision"] = run["revision"]
        else:
            found[f"Text {name}'s SHA-256"] = run.get("weights_sha256")
    detector = stages.get("faces", {}).get("detector")
    found |= {
        "Audio encoder's revision": stages.get("audio", {}).get("revision"),
        "Face detector": detector and f"{detector['model']}, revision {detector['revision']}",
        "Face weights' SHA-256": stages.get("visual", {}).get("weights_sha256"),
    }
    return {name: value for name, value in found.items() if value}


def _versions(stages: Stages) -> list[str]:
    """Cached stages may have run under different versions: all are listed."""
    summaries = [*stages.values(), *stages["evaluate"].get("runs", [])]
    return sorted({f"{name} {v}" for s in summaries for name, v in s.get("versions", {}).items()})
