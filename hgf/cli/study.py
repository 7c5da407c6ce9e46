"""`hgf study`."""

import signal
from pathlib import Path
from typing import Annotated

import typer

from hgf.compute.progress import note


def study(
    files: Annotated[list[Path] | None, typer.Argument(help="By default, all in studies/.")] = None,
    assignments: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="For every variant.")
    ] = None,
    about: Annotated[str, typer.Option("--note", help="What the data is, for each table.")] = "",
) -> None:
    """Run variants of this workspace, and compare them. The same command resumes."""
    from hgf.files.text import printable
    from hgf.orchestration.stages import run_variant
    from hgf.orchestration.studies import OUT, run_studies

    def run(name: str, folder: Path) -> None:
        note(f"{name} (runs/{folder.name})")
        run_variant(folder, lambda line: None if "skipping" in line else note(f"  {line}"))

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    tables = run_studies(Path.cwd(), files or [], assignments or [], about, run)
    for name, rows in tables.items():
        print(f"\n{name:<34}dev     test")
        for row in rows:
            scores = f"{row['dev_weighted_f1']:.4f}  {row['test_weighted_f1']:.4f}"
            print(f"  {printable(row['variant']):<32}{scores}  {row['test_verdict'] or ''}")
    print(f"\nThe page is {OUT}/index.html, with each table beside it as CSV and LaTeX.")
