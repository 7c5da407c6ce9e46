"""A plot for a page, as SVG, and for a paper, as PDF."""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from hgf.data.store import atomic

STYLE: Any = {
    "svg.hashsalt": "hgf",  # The same bytes on every run
    "svg.fonttype": "none",  # The browser draws the text, in any script.
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "text.parse_math": False,  # A label with dollar signs is not a formula.
    "font.family": "sans-serif",
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


@contextmanager
def plot_style() -> Iterator[None]:
    """Make and embed figures inside this block."""
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def embed(figure: Figure, name: str, folder: Path | None) -> str:
    """The figure as a data URL. It is also saved as NAME.pdf in `folder`, if there is one."""
    figure.get_layout_engine().execute(figure)  # type: ignore[union-attr]
    figure.set_layout_engine(None)  # Or each save would draw it twice.
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg", metadata={"Date": None, "Creator": None})
    if folder:
        with atomic(folder / f"{name}.pdf") as partial:
            figure.savefig(partial, metadata={"CreationDate": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(buffer.getvalue()).decode()}"
