"""`hgf predict`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hgf.errors import UserError
from hgf.inference.defaults import WHISPER


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"
    vtt = "vtt"
    html = "html"


def predict(
    model: Annotated[Path, typer.Option(metavar="DIR", help="A bundle, from `dvc repro`.")],
    media: Annotated[Path | None, typer.Argument(help="An audio or video file.")] = None,
    transcript: Annotated[
        Path | None, typer.Option(metavar="FILE", help="SRT, WebVTT, JSON, a table, or text.")
    ] = None,
    speakers: Annotated[
        str | None, typer.Option(metavar="FILE", help="An RTTM file, or the word 'channels'.")
    ] = None,
    whisper: Annotated[
        str, typer.Option(help="Transcribes when there is no transcript.")
    ] = WHISPER,
    form: Annotated[
        Format | None,
        typer.Option("--format", case_sensitive=False, help="By default, what -o's suffix says."),
    ] = None,
    out: Annotated[Path | None, typer.Option("--out", "-o", metavar="FILE")] = None,
    trust_code: Annotated[
        bool, typer.Option("--trust-code", help="Run the code that the bundle carries.")
    ] = False,
) -> None:
    """Give each turn of a conversation an emotion."""
    form = form or (_format_of(out) if out else Format.table)
    if out:
        _require_safe_to_write(out, [media, transcript, Path(speakers or ""), *model.rglob("*")])
        if form is Format.table:
            raise UserError("The table is for a terminal. For a file: csv, json, vtt or html.")

    from rich.console import Console

    from hgf.data.store import write_text
    from hgf.files.spreadsheet import to_csv
    from hgf.inference.predictor import load
    from hgf.reporting.timeline import render_timeline
    from hgf.reporting.turns import to_json, to_table, to_vtt

    answer = load(model, trust_code).answer(media, transcript, speakers, whisper)
    if form is Format.table:
        width = None if sys.stdout.isatty() else 200
        console = Console(markup=False, emoji=False, highlight=False, width=width)
        console.print(to_table(answer.rows))
        return
    if form is Format.html:
        text = render_timeline(answer.rows, answer.clips, out)
    else:
        text = {Format.csv: to_csv, Format.json: to_json, Format.vtt: to_vtt}[form](answer.rows)
    if out and (out.is_file() or not out.exists()):
        write_text(out.resolve(), text)
    elif out:  # A pipe or a device, which must not be replaced
        out.write_bytes(text.encode())
    else:
        sys.stdout.buffer.write(text.encode())


def _format_of(out: Path) -> Format:
    try:
        return Format(out.suffix.lower().removeprefix("."))
    except ValueError:
        raise UserError(
            f"{out} does not end in .csv, .json, .vtt or .html. Add --format."
        ) from None


def _require_safe_to_write(out: Path, inputs: list[Path | None]) -> None:
    if out.is_dir():
        raise UserError(f"{out} is a folder. Name a file.")
    if out.exists() and any(path and path.exists() and out.samefile(path) for path in inputs):
        raise UserError(f"{out} is one of the inputs. Name another file for the result.")
