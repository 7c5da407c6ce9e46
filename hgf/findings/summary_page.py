"""A summary as a page: groups compared, and every recording with a link to its own page."""

import random
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from hgf.compute.progress import note, progress
from hgf.data.store import file_digest, read_json, write_json, write_text
from hgf.errors import UserError
from hgf.files.paths import way_between
from hgf.findings.comparison import FEWEST, MOST_COMPARED, Estimate, differences, estimate
from hgf.findings.recordings import Recording, listed
from hgf.findings.summary import Summary
from hgf.reporting import pages
from hgf.reporting.colours import colours_of
from hgf.writing.file_formats import Format
from hgf.writing.run_record import COPIES
from hgf.writing.saving import render, save_result

EVERY_RECORDING = "All recordings"
MOST_SHOWN = 12  # Groups. With more, those with the most recordings are shown.
GREY = "#b9c2cc"


@dataclass(frozen=True)
class Measure:
    """One column of the summary's table, as the page shows it."""

    name: str
    colour: str
    is_share: bool

    @property
    def title(self) -> str:
        return f"{self.name}, % of turns" if self.is_share else self.name

    def number(self, value: float) -> str:
        text = f"{100 * value:.1f}" if self.is_share else f"{value:.2f}"
        return text.lstrip("-") if float(text) == 0 else text.replace("-", "\N{MINUS SIGN}")

    def interval(self, found: Estimate) -> str:
        if found.low is None or found.high is None:
            return ""
        return f"({self.number(found.low)} to {self.number(found.high)})"


def save_summary_page(summary: Summary, out: Path) -> None:
    """Write the page, and beside it a folder with a page for each recording that has none."""
    links = {}
    for name, page in _pages_of(summary.recordings, out).items():
        links[name] = quote(way_between(out.resolve().parent, page.resolve()))
    write_text(out, render_summary(summary, links))


def group_values(summary: Summary) -> dict[str, pd.DataFrame]:
    """For each group, a row for each of its recordings, with a column for each measure."""
    measures = list(_measures(summary))
    if summary.by in ("", "recording"):
        return {EVERY_RECORDING: summary.totals(["recording"])[measures]}
    totals = summary.totals([summary.by, "recording"])[measures]
    groups = {str(name): rows.droplevel(0) for name, rows in totals.groupby(level=0)}
    groups.pop("", None)
    return groups


def render_summary(summary: Summary, links: dict[str, str]) -> str:
    measures = _measures(summary)
    groups = group_values(summary)
    largest = sorted(groups, key=lambda name: -len(groups[name]))[:MOST_SHOWN]
    shown = {name: values for name, values in groups.items() if name in largest}
    models = {answer.model for found in summary.recordings for answer in found.result.answers}
    environment = Environment(
        loader=FileSystemLoader([Path(__file__).parent, Path(pages.__file__).parent]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("summary.html.jinja").render(
        by=summary.by if summary.by != "recording" else "",
        recordings=_recording_rows(summary, links),
        turns=len(summary.turns),
        checked=int(summary.turns["_checked"].sum()),
        models=listed(sorted(models - {""})),
        cautions=summary.cautions(),
        colours=colours_of(summary.labels),
        measures=measures,
        sizes={name: len(values) for name, values in shown.items()},
        group_count=len(groups),
        panels={column: _panel(column, measure, shown) for column, measure in measures.items()},
        differences=differences(groups),
        fewest=FEWEST,
        most_compared=MOST_COMPARED,
    )


def _measures(summary: Summary) -> dict[str, Measure]:
    colours = colours_of(summary.labels)
    measures = {}
    for label, name in summary.labels.items():
        measures[f"share_{name}"] = Measure(label, colours[label], is_share=True)
    for name in ("valence", "arousal"):
        if summary.turns[f"_{name}"].notna().any():
            measures[f"mean_{name}"] = Measure(name, GREY, is_share=False)
    return measures


def _panel(column: str, measure: Measure, groups: dict[str, pd.DataFrame]) -> dict[str, Any]:
    """One measure's figure. Places are percentages of its width."""
    values = {name: rows[column].dropna() for name, rows in groups.items()}
    values = {name: own for name, own in values.items() if len(own)}
    estimates = {name: _possible(estimate(own), column) for name, own in values.items()}
    ends = [0.0]
    for name, found in estimates.items():
        ends += [values[name].min(), values[name].max(), found.low or 0.0, found.high or 0.0]
    step = 0.05 if measure.is_share else 0.1
    lowest = min(ends) // step * step
    highest = max(-(-max(ends) // step) * step, lowest + step)
    highest = min(highest, 1.0) if measure.is_share else highest

    def place(value: float | None) -> float | None:
        return None if value is None else round(100 * (value - lowest) / (highest - lowest), 1)

    jitter = random.Random(0)
    rows = {}
    for name, found in estimates.items():
        rows[name] = {
            "estimate": found,
            "dots": [(place(value), jitter.randint(6, 22)) for value in values[name]],
            "mean": place(found.mean),
            "low": place(found.low),
            "high": place(found.high),
        }
    axis = {"lowest": lowest, "highest": highest, "zero": place(0.0)}
    return {"rows": rows, "is_all_zero": not any(ends), **axis}


def _possible(found: Estimate, column: str) -> Estimate:
    """The interval, cut to what a share or a valence can be."""
    if found.low is None or found.high is None or column == "mean_arousal":
        return found
    least = -1.0 if column == "mean_valence" else 0.0
    return Estimate(found.mean, max(found.low, least), min(found.high, 1.0))


def _recording_rows(summary: Summary, links: dict[str, str]) -> list[dict[str, Any]]:
    groups = summary.turns.groupby("recording")[summary.by or "recording"].unique()
    rows = []
    for name, row in summary.totals(["recording"]).to_dict("index").items():
        shares = {label: row[f"share_{plain}"] for label, plain in summary.labels.items()}
        rows.append(
            {
                "name": name,
                "link": links[name],
                "groups": listed([group for group in groups[name] if group]),
                "turns": row["turns"],
                "checked": row["checked_turns"],
                "valence": None if pd.isna(row["mean_valence"]) else row["mean_valence"],
                "shares": {label: share for label, share in shares.items() if share},
            }
        )
    return rows


def _pages_of(recordings: list[Recording], out: Path) -> dict[str, Path]:
    """Each recording's page. One is made for a result that is not a page itself."""
    found = {}
    for recording in recordings:
        if recording.is_whole_file and recording.path.suffix.lower() in (".html", ".htm"):
            found[recording.name] = recording.path
    lacking = [recording for recording in recordings if recording.name not in found]
    folder = out.with_name(f"{out.stem}_pages")
    if lacking and folder.exists() and not (folder / COPIES).exists():
        raise UserError(f"{folder} is not a summary's own folder. Give the page another name.")
    if (folder / COPIES).exists():
        _remove_untouched_copies(folder)
    if not lacking:
        return found

    write_json(folder / COPIES, {})
    written = {}
    uses: Counter[str] = Counter()
    for recording in progress(lacking, "Pages"):
        stem = re.sub(r"[^\w-]", "_", recording.name[-60:])  # A table's cell is no safe path.
        uses[stem.casefold()] += 1
        number = uses[stem.casefold()]
        path = folder / (f"{stem}.html" if number == 1 else f"{stem}.{number}.html")
        if path.exists():  # Someone has saved their work over this copy.
            save_result(recording.result, Format.html, path)
        else:  # A copy can be made again, so it is spared the cost of an atomic write.
            path.write_bytes(render(recording.result, Format.html, folder).encode())
        found[recording.name] = path
        written[path.name] = file_digest(path)
    write_json(folder / COPIES, written)
    note(f"{folder} holds each recording's page, with its words. {out.name} holds no words.")
    return found


def _remove_untouched_copies(folder: Path) -> None:
    """A recording that has been withdrawn must not stay behind in an earlier summary's folder."""
    written = read_json(folder / COPIES)
    for path in folder.glob("*.html"):
        if written.get(path.name) == file_digest(path):
            path.unlink()
