"""The smallest Word files."""

from html import escape
from zipfile import ZIP_DEFLATED, ZipFile

from hgf.files.word import BODY

NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def paragraph(text):
    return f"<w:p><w:r><w:t>{escape(text)}</w:t></w:r></w:p>"


def table(rows):
    cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>"


def write_word_file(path, body):
    with ZipFile(path, "w", ZIP_DEFLATED) as package:
        package.writestr(BODY, f'<w:body xmlns:w="{NAMESPACE}">{body}</w:body>')
