"""The text of a Word file, which is what Teams, Meet and Otter offer first."""

import zlib
from pathlib import Path
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from hgf.errors import UserError
from hgf.files.text import require_size

BODY = "word/document.xml"
WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
MARKS = {
    f"{WORD}{tag}": mark for tag, mark in {"p": "\n", "br": "\n", "cr": "\n", "tab": "\t"}.items()
}


def read_word_file(path: Path) -> str:
    try:
        with ZipFile(path) as package:
            require_size(path, package.getinfo(BODY).file_size)
            body = ElementTree.fromstring(package.read(BODY))
    except (BadZipFile, KeyError, ElementTree.ParseError, zlib.error) as error:
        raise UserError(f"{path} is not a Word file. Save it again, or as plain text.") from error
    for stops in list(body.iter(f"{WORD}tabs")):  # Where tabs would go, not tabs themselves
        stops.clear()
    return "".join(
        part.text or "" if part.tag == f"{WORD}t" else MARKS.get(part.tag, "")
        for part in body.iter()
    ).removeprefix("\n")
