"""Studies as one page, and each one's table as CSV and LaTeX."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from hgf.data.store import write_text
from hgf.files.spreadsheet import write_csv
from hgf.reporting.figures import embed, plot_style
from hgf.reporting.latex import to_latex
from hgf.reporting.pages import render_page
from hgf.reporting.plots import confusion_plot, label_plot
from hgf.reporting.study_plots import difference_plot, projection_plot
from hgf.studies.comparison import Run, compare
from hgf.studies.definition import Study

Finished = Sequence[tuple[Study, Mapping[str, Run]]]


def publish(finished: Finished, out: Path, note: str) -> dict[str, list[dict[str, Any]]]:
    """Each study's rows, by its name. `note` says what the data is, in every file."""
    tables, sections = {}, []
    with plot_style():
        for study, runs in finished:
            rows = tables[study.name] = compare(study, runs)
            title = study.file.title or study.name
            protocol = study.file.protocol if any(r["published_weighted_f1"] for r in rows) else ""
            about = {"note": note, "published_protocol": protocol}
            write_csv(out / f"{study.name}.csv", pd.DataFrame(rows).assign(**about))
            caption = f"{title}, on test. {note} {protocol and 'Published: ' + protocol}".strip()
            write_text(out / f"{study.name}.tex", to_latex(rows, caption))
            confusions = {
                name: embed(
                    confusion_plot(run.results["confusion"], run.results["labels"]), "", None
                )
                for name, run in runs.items()
            }
            plots = {
                "differences": embed(difference_plot(rows), "", None),
                "confusions": confusions,
            }
            sections.append({"study": study, "title": title, "rows": rows} | about | plots)
        study, runs = finished[0]
        first = runs[study.reference]
        splits = first.prepared["audit"]["splits"]
        page = render_page(
            "studies.html.jinja",
            sections=sections,
            note=note,
            source=first.source,
            shown=study.reference,
            projection=embed(projection_plot(**first.projection()), "", None),
            labels=embed(
                label_plot({name: split["labels"] for name, split in splits.items()}), "", None
            ),
        )
    write_text(out / "index.html", page)
    return tables
