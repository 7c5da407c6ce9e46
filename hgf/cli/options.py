"""Options of every command that opens a bundle."""

from typing import Annotated

import typer

TrustCode = Annotated[
    bool, typer.Option("--trust-code", help="Run the code that the bundle carries.")
]
