"""`hgf predict`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from hgf.cli.corpus import Column, corpus_values
from hgf.cli.options import Model, TrustCode
from hgf.conversation.defaults import WHISPER
from hgf.errors import UserError
from hgf.writing.file_formats import Format, format_for


def predict(
    media: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="FILE…", help="A recording, a transcript or a result; or several, or a folder."
        ),
    ] = None,
    model: Model = None,
    transcript: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Subtitles, JSON, a table or text. For many recordings, a folder."
        ),
    ] = None,
    speakers: Annotated[
        str | None,
        typer.Option(
            metavar="HOW",
            help="A number, auto, none, channels, tracks, or an RTTM file. "
            "By default, the transcript's names, or else auto.",
        ),
    ] = None,
    whisper: Annotated[
        str, typer.Option(help="Transcribes when there is no transcript.")
    ] = WHISPER,
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="Of the speech. By default, detected.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of the transcript. By default, detected.")
    ] = None,
    columns: Column = None,
    form: Annotated[
        Format | None,
        typer.Option("--format", case_sensitive=False, help="By default, what -o's suffix says."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="PATH", help="A file, or for many a folder."),
    ] = None,
    live: Annotated[
        bool, typer.Option("--live", help="Read sound from a pipe, and print each turn as JSON.")
    ] = False,
    trust_code: TrustCode = False,
) -> None:
    """Give each turn of a conversation an emotion."""
    from hgf.bundle.bundle import locate_bundles
    from hgf.conversation.options import ReadOptions
    from hgf.inference.predictor import load
    from hgf.results.terminal import print_result
    from hgf.writing.saving import render, require_safe_to_write, save_result

    paths = media or []
    mapped = corpus_values(None, None, columns, None).get("columns")
    options = ReadOptions.parse(speakers, whisper, language, encoding, mapped)
    if live:
        from hgf.cli.predict_live import predict_live

        if paths or transcript or out or encoding or columns or form not in (None, Format.json):
            raise UserError("--live reads standard input and prints JSON lines. Name no files.")
        predict_live(model, trust_code, options)
        return

    inputs = [*paths, transcript, Path(speakers or "")]
    for bundle in locate_bundles(model):
        inputs += bundle.rglob("*")
    names_a_folder = any(path and path.is_dir() for path in (*paths, transcript, out))
    if len(paths) > 1 or (paths and names_a_folder):
        from hgf.cli.predict_many import predict_many

        predict_many(load(model, trust_code), paths, transcript, options, form, out, inputs)
        return

    form = format_for(out, form)
    require_safe_to_write(out, inputs)
    options = replace(options, earlier=out)
    result = load(model, trust_code).read_and_label(
        paths[0] if paths else None, transcript, options
    )
    if out:
        save_result(result, form, out)
    elif form is Format.table:
        print_result(result)
    else:
        sys.stdout.buffer.write(render(result, form, Path()).encode())
