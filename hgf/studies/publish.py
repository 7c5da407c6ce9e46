"""A study's table as CSV and LaTeX, its figures as PDF, and its section of the studies' page."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from hgf.data.store import write_text
from hgf.evaluation.scores import confusion
from hgf.files.spreadsheet import write_csv
from hgf.reporting.figures import embed, plot_style
from hgf.reporting.latex import to_latex
from hgf.reporting.pages import render_page
from hgf.reporting.plots import confusion_plot, label_plot
from hgf.reporting.study_plots import difference_plot, projection_plot
from hgf.studies.comparison import Finished, Row, compare
from hgf.studies.definition import describe

SECTION, TRIALS = "section.html", "trials.csv"


def publish(finished: Finished, out: Path, note: str) -> list[Row]:
    """`note` says what the data is, in every file."""
    study, rows = finished.study, compare(finished)
    folder, title = out / study.name, study.file.title or study.name
    for earlier in (*folder.glob("confusion-*.pdf"), folder / "differences.pdf", folder / TRIALS):
        earlier.unlink(missing_ok=True)
    note = " ".join(filter(None, [note, *_remarks(finished)]))
    protocol = study.file.protocol if any(row["published_weighted_f1"] for row in rows) else ""
    about = {"note": note, "published_protocol": protocol}
    write_csv(out / f"{study.name}.csv", pd.DataFrame(rows).assign(**about))
    remarks = f"{note} {protocol and 'Published: ' + protocol}".strip()
    write_text(out / f"{study.name}.tex", to_latex(rows, study.name, title, remarks))
    trials = [
        {"variant": name, "trial": number, "settings": describe(trial.values)}
        | {"dev_weighted_f1": trial.dev_weighted_f1, "dev_loss": trial.dev_loss}
        for name, tried in finished.trials.items()
        for number, trial in enumerate(tried, start=1)
    ]
    if trials:
        write_csv(folder / TRIALS, pd.DataFrame(trials))
    with plot_style():
        plots = _plots(finished, rows, folder)
    values = {"study": study, "title": title, "rows": rows, "trials": trials, "plots": plots}
    section = render_page("study.html.jinja", first=finished.first, **values, **about)
    write_text(folder / SECTION, section)
    _write_page(out)
    return rows


def _remarks(finished: Finished) -> list[str]:
    first, remarks = finished.first, []
    if first.source.get("made_up"):
        remarks.append("The data is made up, so the scores say nothing about real conversations.")
    if "corpus.fold" in first.part:
        corpus = first.prepared["settings"]
        remarks.append(f"Scores are pooled over {corpus['folds']} folds by {corpus['fold_by']}.")
    if seeds := finished.study.file.finetune_seeds:
        remarks.append(f"The fine-tuning seeds are {', '.join(map(str, seeds))}.")
    return remarks


def _plots(finished: Finished, rows: list[Row], folder: Path) -> dict[str, Any]:
    splits = finished.first.prepared["audit"]["splits"]
    figures = {
        "tsne": projection_plot(**finished.first.projection()),
        "labels": label_plot({name: split["labels"] for name, split in splits.items()}),
    }
    if any(row["test_low"] is not None for row in rows):
        figures["differences"] = difference_plot(rows)
    confusions = {}
    for number, (name, tables) in enumerate(finished.tables.items(), start=1):
        labels, words = finished.labels(name), re.findall(r"[a-z0-9]+", name.lower()[:60])
        figure = confusion_plot(confusion(tables["test"], labels), labels)
        confusions[name] = embed(figure, "-".join(["confusion", str(number), *words]), folder)
    return {name: embed(f, name, folder) for name, f in figures.items()} | {"each": confusions}


def _write_page(out: Path) -> None:
    """With every study that has run here, and whose table has not been deleted."""
    sections = {
        file.parent.name: file.read_text("utf-8")
        for file in sorted(out.glob(f"*/{SECTION}"))
        if (out / f"{file.parent.name}.csv").is_file()
    }
    write_text(out / "index.html", render_page("studies.html.jinja", sections=sections))
