"""`hgf study`."""

import signal
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer


def study(
    files: Annotated[list[Path] | None, typer.Argument(help="By default, all in studies/.")] = None,
    assignments: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="For every variant.")
    ] = None,
    about: Annotated[str, typer.Option("--note", help="What the data is, for each table.")] = "",
) -> None:
    """Run variants of this workspace, and compare them. The same command resumes."""
    from hgf.orchestration.studies import OUT, run_studies

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for name, rows in run_studies(Path.cwd(), files or [], assignments or [], about).items():
        _print_table(name, rows)
    print(f"\nThe page is {OUT}/index.html, with each table beside it as CSV and LaTeX.")


def _print_table(name: str, rows: Sequence[Mapping[str, Any]]) -> None:
    from hgf.files.text import printable
    from hgf.studies.comparison import shown_scores

    lines = [[printable(name), "dev", "test", "95% interval", "on dev", "on test"]]
    for row in rows:
        low = row["test_weighted_f1_low"]
        interval = "" if low is None else f"{low:.3f} to {row['test_weighted_f1_high']:.3f}"
        verdicts = [row["dev_verdict"] or "", row["test_verdict"] or ""]
        if row["variant"] == row["reference"] and len(rows) > 1:
            verdicts = ["reference", "reference"]
        lines.append([f"  {printable(row['variant'])}", *shown_scores(row), interval, *verdicts])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    print()
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())
    if rows[0]["note"]:
        print(printable(rows[0]["note"]))
