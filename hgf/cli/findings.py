"""`hgf summary`, `hgf sample` and `hgf agree`."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from hgf.errors import UserError

PAGE_SUFFIXES = (".html", ".htm")
Results = Annotated[
    list[Path], typer.Argument(metavar="RESULT…", help="Results, or folders of them.")
]


def summary(
    results: Results,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="FILE", help="A .csv table or an .html page."),
    ] = None,
    by: Annotated[
        str,
        typer.Option(
            metavar="COLUMN",
            help="Compare by speaker, folder, or a column of yours or of --groups.",
        ),
    ] = "",
    groups: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A table that says which group each recording is in."),
    ] = None,
    dialogues: Annotated[
        bool, typer.Option("--dialogues", help="Count each dialogue of a table as a recording.")
    ] = False,
) -> None:
    """Sum up results: a row for each recording and speaker, or a page that compares groups."""
    if out and out.suffix.lower() not in (".csv", *PAGE_SUFFIXES):
        raise UserError(f"A summary is a table or a page, so {out} must end in .csv or .html.")
    from hgf.data.store import write_text
    from hgf.findings.summary import csv_text, summarise

    _require_no_work_in(out, [*results, groups])
    found = summarise(results, by, groups, dialogues)
    if out is None:
        sys.stdout.buffer.write(csv_text(found.table()).removeprefix("\ufeff").encode())
    elif out.suffix.lower() == ".csv":
        write_text(out, csv_text(found.table()))
    else:
        from hgf.findings.summary_page import save_summary_page

        save_summary_page(found, out)


def sample(
    results: Results,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="FILE", help="An .html page.")],
    size: Annotated[int, typer.Option("--turns", "-n", min=1, help="How many to draw.")] = 200,
    unsure: Annotated[
        bool,
        typer.Option("--unsure", help="Draw where the model is unsure: to train, not to score."),
    ] = False,
    seed: Annotated[int, typer.Option(help="The same seed draws the same turns.")] = 0,
    context: Annotated[int, typer.Option(min=0, help="Turns shown on either side.")] = 3,
) -> None:
    """Draw turns at random into a page, to be labelled without seeing the model's answers."""
    if out.suffix.lower() not in PAGE_SUFFIXES:
        raise UserError(f"A sample is a page to label in, so {out} must end in .html.")
    from hgf.data.store import write_text
    from hgf.findings.recordings import read_recordings
    from hgf.findings.sample import draw_sample
    from hgf.page.render import render_page

    _require_no_work_in(out, results)
    drawn = draw_sample(read_recordings(results), size, out, unsure, seed, context)
    write_text(out, render_page(drawn, blind=True))


def agree(
    people: Annotated[
        list[Path],
        typer.Argument(metavar="FIRST SECOND…", help="Each person's labels: a file, or a folder."),
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print it all as JSON.")] = False,
) -> None:
    """Measure how far people's labels agree, and list the turns where they do not."""
    from hgf.findings.agreement import agreement

    found = agreement(people)
    if as_json:
        print(json.dumps(found, indent=2))
    else:
        _print_agreement(found)


def _print_agreement(found: dict[str, Any]) -> None:
    from hgf.files.text import printable

    def figure(value: float | None) -> str:
        return "undefined" if value is None else f"{value:.3f}"

    is_two = len(found["pairs"]) == 1
    kappa = "Cohen's kappa" if is_two else "Mean Cohen's kappa"
    lines = [
        f"Turns                 {found['turns']:,}",
        f"Agreed                {found['agreed']:.1%}",
        f"{kappa:22}{figure(found['kappa'])}",
        f"Krippendorff's alpha  {figure(found['alpha'])}",
    ]
    for pair in [] if is_two else found["pairs"]:
        names = f"{pair['first']} and {pair['second']}"
        lines.append(f"{names}: kappa {figure(pair['kappa'])} on {pair['turns']:,} turns")
    for turn in found["disagreements"]:
        place = filter(None, (turn["recording"], turn["dialogue"], f"turn {turn['utterance']}"))
        words = ": ".join(filter(None, (turn["speaker"], turn["text"])))
        labels = ", ".join(f"{label} ({person})" for person, label in turn["labels"].items())
        lines += ["", f"{', '.join(place)}. {words}", f"    {labels}"]
    print(*map(printable, lines), sep="\n")


def _require_no_work_in(out: Path | None, inputs: Sequence[Path | None]) -> None:
    """Refuse to write over an input, a result, or a sample that someone has labelled."""
    from hgf.conversation.earlier_edits import earlier_turns
    from hgf.data.excerpts import is_excerpt
    from hgf.writing.saving import require_safe_to_write

    require_safe_to_write(out, inputs)
    try:
        turns = earlier_turns(out) if out else []
    except UserError:  # No table of turns, such as an earlier summary
        return
    if any(turn.trusted_label or not is_excerpt(turn.dialogue) for turn in turns):
        raise UserError(f"{out} holds labelled turns, which would be lost. Name another file.")
