"""The part of the error analysis that holds words and names, in a folder of its own."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from hgf.data.store import write_text
from hgf.files.spreadsheet import write_csv
from hgf.reporting.colours import colours_of
from hgf.reporting.pages import render_page

FACTS = ["dialogue", "utterance", "label", "predicted", "confidence", "seeds"]
Values = Mapping[str, Any]


def write_private(folder: Path, results: Values, private: Values, source: Values) -> None:
    """Write the mistakes and the speakers' scores, from an `Evaluation`'s two halves."""
    speakers = [
        row | {"name": private["speakers"][row["name"]], "in_report": row["name"]}
        for row in results["slices"].get("speaker", [])
    ]
    page = render_page(
        "mistakes.html.jinja",
        split=private["split"],
        mistakes=private["mistakes"],
        speakers=speakers,
        seeds=len(results["seeds"]),
        colours=colours_of(results["labels"]),
        source=source,
    )
    write_text(folder / "mistakes.html", page)
    rows = [_flat(mistake) for mistake in private["mistakes"]]
    columns = [*FACTS, "speaker", "text", "before"]
    write_csv(folder / "mistakes.csv", pd.DataFrame(rows, columns=columns))
    if speakers:
        write_csv(folder / "speakers.csv", pd.DataFrame(speakers).drop(columns="speakers"))


def _flat(mistake: Values) -> dict[str, Any]:
    """A mistake as one row, with the turns before it in one cell."""
    before: list[str] = []
    for turn in mistake["turns"]:
        if turn["utterance"] == mistake["utterance"]:
            return {**mistake, **turn, "before": " | ".join(before)}
        before.append(f"{turn['speaker']}: {turn['text']}")
    return dict(mistake)
