"""A result as text in any format, and in a file."""

import os
from collections.abc import Iterable
from pathlib import Path

from hgf.data.store import write_text
from hgf.errors import UserError
from hgf.files.spreadsheet import to_csv
from hgf.formats import elan, json_rows, textgrid, webvtt
from hgf.results.result import Result, records
from hgf.writing.backups import back_up_lost_work
from hgf.writing.file_formats import Format
from hgf.writing.media_links import linked_from

WRITERS = {
    Format.json: json_rows.write,
    Format.vtt: webvtt.write,
    Format.eaf: elan.write,
    Format.textgrid: textgrid.write,
}


def render(result: Result, form: Format, folder: Path) -> str:
    """The text of a file that is to be kept in `folder`, from which it links to its recording."""
    result = linked_from(folder, result)
    if form is Format.html:
        from hgf.page.render import render_page

        return render_page(result)
    if form is Format.csv:
        return to_csv(result.rows())
    return WRITERS[form](records(result.rows()))


def save_result(result: Result, form: Format, out: Path, keep_edits: bool = True) -> None:
    """Write the result to `out`.

    With `keep_edits`, an earlier result there is set aside if a person's work would be lost.
    """
    require_safe_to_write(out, result.conversation.media_files())
    if out.exists() and not out.is_file():  # A pipe or a device, which must not be replaced
        out.write_bytes(render(result, form, Path()).encode())
    else:
        text = render(result, form, out.resolve().parent)
        if keep_edits:
            back_up_lost_work(out, result.conversation.turns)
        write_text(out.resolve(), text)


def require_safe_to_write(out: Path | None, inputs: Iterable[Path | None]) -> None:
    """Refuse to write over a folder or one of the `inputs`."""
    if out is None or not out.exists():
        return
    if out.is_dir():
        raise UserError(f"{out} is a folder. Name a file.")
    for path in inputs:
        if path and os.path.exists(path) and out.samefile(path):  # noqa: PTH110 (Path.exists raises on an overlong name)
            raise UserError(f"{out} is one of the inputs. Name another file for the result.")
