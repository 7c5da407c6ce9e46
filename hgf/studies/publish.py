"""A study's table as CSV and LaTeX, its figures as PDF, and its section of the studies' page."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from hgf.data.store import write_text
from hgf.evaluation.scores import MACRO_F1_MEANING, confusion
from hgf.files.spreadsheet import write_csv
from hgf.reporting import study_rows
from hgf.reporting.figures import embed, plot_style
from hgf.reporting.latex import to_latex
from hgf.reporting.pages import render_page
from hgf.reporting.plots import confusion_plot, label_plot
from hgf.reporting.study_plots import difference_plot, projection_plot
from hgf.studies.comparison import Row, compare_variants, warnings_of
from hgf.studies.definition import describe
from hgf.studies.finished import Finished

SECTION = "section.html"
TRIALS = "trials.csv"


def publish(finished: Finished, out: Path, note: str) -> list[Row]:
    """Write the study's files to `out`, and give its rows. `note` says what the data is."""
    study = finished.study
    folder = out / study.name
    title = study.file.title or study.name
    for pattern in ("confusion-*.pdf", "differences*.pdf", TRIALS):
        for earlier in folder.glob(pattern):
            earlier.unlink()

    rows = compare_variants(finished.variants, study.references)
    warnings = warnings_of(finished.variants[finished.main], finished.first.source)
    warnings += finished.first.results.get("warnings", [])
    note = " ".join(filter(None, [note, *_method(finished)]))
    protocol = study.file.protocol if any(row["published_weighted_f1"] for row in rows) else ""
    remarks = " ".join(filter(None, [note, *warnings]))
    rows = [row | {"note": remarks, "published_protocol": protocol} for row in rows]
    write_csv(out / f"{study.name}.csv", pd.DataFrame(rows))
    if protocol:
        remarks += f" Published: {protocol}"
    latex = to_latex(rows, study.references, study.name, title, f"{_size(finished)} {remarks}")
    write_text(out / f"{study.name}.tex", latex)

    trials = _trial_rows(finished)
    if trials:
        write_csv(folder / TRIALS, pd.DataFrame(trials))
    with plot_style():
        plots = _plots(finished, rows, folder)
    section = render_page(
        "study.html.jinja",
        study=study,
        title=title,
        rows=rows,
        show=study_rows,
        main=finished.main,
        first=finished.first,
        size=_size(finished),
        note=note,
        warnings=warnings,
        protocol=protocol,
        trials=trials,
        plots=plots,
        files=sorted(path.name for path in folder.iterdir() if path.suffix in (".pdf", ".csv")),
    )
    write_text(folder / SECTION, section)
    _write_page(out)
    return rows


def _size(finished: Finished) -> str:
    test = finished.variants[finished.main].splits["test"]
    seeds = test["seed"].nunique()
    return (
        f"Test has {len(test) // seeds:,} utterances in {test['dialogue'].nunique():,} dialogues, "
        f"and there {'is one seed' if seeds == 1 else f'are {seeds} seeds'}."
    )


def _method(finished: Finished) -> list[str]:
    remarks = []
    if "corpus.fold" in finished.first.part:
        corpus = finished.first.prepared["settings"]
        remarks.append(f"Scores are pooled over {corpus['folds']} folds by {corpus['fold_by']}.")
    if seeds := finished.study.file.finetune_seeds:
        remarks.append(f"The fine-tuning seeds are {', '.join(map(str, seeds))}.")
    return remarks


def _trial_rows(finished: Finished) -> list[Row]:
    rows = []
    for name, trials in finished.trials.items():
        for number, trial in enumerate(trials, start=1):
            row = {"variant": name, "trial": number, "settings": describe(trial.values)}
            scores = {"dev_weighted_f1": trial.dev_weighted_f1, "dev_loss": trial.dev_loss}
            rows.append(row | scores)
    return rows


def _plots(finished: Finished, rows: list[Row], folder: Path) -> dict[str, Any]:
    """Each plot's data URL. Its PDF goes into `folder`."""
    splits = finished.first.prepared["audit"]["splits"]
    counts = {name: split["labels"] for name, split in splits.items()}
    plots: dict[str, Any] = {
        "tsne": embed(projection_plot(**finished.first.projection()), "tsne", folder),
        "labels": embed(label_plot(counts), "labels", folder),
        "differences": {},
        "confusions": {},
    }
    references = finished.study.references
    for number, reference in enumerate(references, start=1):
        changes = (study_rows.difference_of(row, "test", reference, references) for row in rows)
        if any(change["low"] is not None for change in changes):
            figure = difference_plot(rows, reference, references)
            name = "differences" if number == 1 else f"differences-{number}"
            plots["differences"][reference] = embed(figure, name, folder)
    for number, (name, variant) in enumerate(finished.variants.items(), start=1):
        figure = confusion_plot(confusion(variant.splits["test"], variant.labels), variant.labels)
        words = re.findall(r"[a-z0-9]+", name.lower()[:60])
        file = "-".join(["confusion", str(number), *words])
        plots["confusions"][name] = embed(figure, file, folder)
    return plots


def _write_page(out: Path) -> None:
    """The page has every study that has run here, and whose table has not been deleted."""
    sections = {
        file.parent.name: file.read_text("utf-8")
        for file in sorted(out.glob(f"*/{SECTION}"))
        if (out / f"{file.parent.name}.csv").is_file()
    }
    page = render_page("studies.html.jinja", sections=sections, macro_f1=MACRO_F1_MEANING)
    write_text(out / "index.html", page)
