"""`hgf predict`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from hgf.cli.options import TrustCode
from hgf.cli.results import Format, format_for, require_safe_to_write, write_answer
from hgf.conversation.defaults import WHISPER
from hgf.errors import UserError


def predict(
    media: Annotated[
        list[Path] | None, typer.Argument(help="An audio or video file; or several, or a folder.")
    ] = None,
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A bundle. By default, the ready model.")
    ] = None,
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
    from hgf.bundle.bundle import locate_bundle
    from hgf.conversation.options import Request, parse_language, parse_speakers
    from hgf.inference.predictor import load

    paths, folder = media or [], locate_bundle(model)
    options: dict[str, Any] = {
        "speakers": parse_speakers(speakers),
        "whisper": whisper,
        "language": parse_language(language),
        "encoding": encoding,
    }
    if live:
        from hgf.cli.predict_live import predict_live

        if paths or transcript or out or encoding or form not in (None, Format.json):
            raise UserError("--live reads standard input and prints JSON lines. Name no files.")
        predict_live(folder, trust_code, Request(**options))
        return
    inputs = [*paths, transcript, Path(speakers or ""), *folder.rglob("*")]
    if len(paths) > 1 or (paths and any(p and p.is_dir() for p in (paths[0], transcript, out))):
        from hgf.cli.predict_many import predict_many

        predict_many(load(folder, trust_code), paths, transcript, options, form, out, inputs)
        return
    form = format_for(out, form)
    require_safe_to_write(out, inputs)
    answer = load(folder, trust_code).answer(paths[0] if paths else None, transcript, **options)
    write_answer(answer, form, out)
