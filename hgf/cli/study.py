"""`hgf study`."""

import signal
from pathlib import Path
from typing import Annotated

import typer


def study(
    files: Annotated[list[Path] | None, typer.Argument(help="By default, all in studies/.")] = None,
    assignments: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="For every variant.")
    ] = None,
    about: Annotated[str, typer.Option("--note", help="What the data is, for each table.")] = "",
) -> None:
    """Run variants of this workspace, and compare them. The same command resumes."""
    from hgf.files.text import printable
    from hgf.orchestration.studies import OUT, run_studies
    from hgf.studies.comparison import shown_scores

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    tables = run_studies(Path.cwd(), files or [], assignments or [], about)
    width = max(32, *(len(row["variant"]) + 2 for rows in tables.values() for row in rows))
    for name, rows in tables.items():
        print(f"\n{printable(name):<{width + 2}}dev     test")
        for row in rows:
            scores = "".join(f"{score:<8}" for score in shown_scores(row))
            print(f"  {printable(row['variant']):<{width}}{scores}{row['test_verdict'] or ''}")
    print(f"\nThe page is {OUT}/index.html, with each table beside it as CSV and LaTeX.")
