"""The formats of a result, by name. The command line shows these without loading anything."""

from enum import StrEnum
from pathlib import Path

from hgf.errors import UserError


class Format(StrEnum):
    table = "table"  # For a terminal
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
    """The format that was asked for, or else the one that the file's suffix names."""
    if out is None:
        return asked or Format.table
    if asked is Format.table:
        choices = ", ".join(FILE_FORMATS.values())
        raise UserError(f"The table is for a terminal. For a file: {choices}.")
    form = asked or FILE_FORMATS.get(out.suffix.lower())
    if form is None:
        raise UserError(f"{out} ends in none of {', '.join(FILE_FORMATS)}. Add --format.")
    return form
