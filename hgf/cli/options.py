"""Options of every command that opens a bundle."""

from pathlib import Path
from typing import Annotated

import typer

TrustCode = Annotated[
    bool, typer.Option("--trust-code", help="Run the code that the bundle carries.")
]
Model = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        help="A bundle, ready-english or ready-multilingual. By default, the language picks one.",
    ),
]
