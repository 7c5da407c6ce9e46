"""Where `hgf predict` puts an answer, and in what form."""

import os
import sys
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

from hgf.errors import UserError

if TYPE_CHECKING:
    import pandas as pd

    from hgf.inference.predictor import Answer


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"
    vtt = "vtt"
    eaf = "eaf"
    textgrid = "textgrid"
    html = "html"

    @property
    def suffix(self) -> str:
        return ".TextGrid" if self is Format.textgrid else f".{self}"


FILE_FORMATS = {form.suffix.lower(): form for form in Format if form is not Format.table}


def format_for(out: Path | None, asked: Format | None) -> Format:
    if out is None:
        return asked or Format.table
    if asked is Format.table:
        raise UserError(
            f"The table is for a terminal. For a file: {', '.join(FILE_FORMATS.values())}."
        )
    if not (form := asked or FILE_FORMATS.get(out.suffix.lower())):
        raise UserError(f"{out} ends in none of {', '.join(FILE_FORMATS)}. Add --format.")
    return form


def require_safe_to_write(out: Path | None, inputs: Iterable[Path | None]) -> None:
    if out is None or not out.exists():
        return
    if out.is_dir():
        raise UserError(f"{out} is a folder. Name a file.")
    if any(path and os.path.exists(path) and out.samefile(path) for path in inputs):  # noqa: PTH110 (Path.exists raises on an overlong name)
        raise UserError(f"{out} is one of the inputs. Name another file for the result.")


def write_answer(answer: "Answer", form: Format, out: Path | None) -> None:
    require_safe_to_write(out, answer.named)
    if form is Format.html:
        from hgf.page.timeline import render_timeline

        _write(render_timeline(answer, out), out)
    else:
        write_rows(answer.rows, form, out)


def write_rows(rows: "pd.DataFrame", form: Format, out: Path | None) -> None:
    from rich.console import Console

    from hgf.results.writing import WRITERS, to_table

    if form is Format.table:
        width = None if sys.stdout.isatty() else 200
        Console(markup=False, emoji=False, highlight=False, width=width).print(to_table(rows))
    else:
        _write(WRITERS[form](rows), out)


def _write(text: str, out: Path | None) -> None:
    from hgf.data.store import write_text

    if out and (out.is_file() or not out.exists()):
        write_text(out.resolve(), text)
    elif out:  # A pipe or a device, which must not be replaced
        out.write_bytes(text.encode())
    else:
        sys.stdout.buffer.write(text.encode())
