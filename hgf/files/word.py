"""The paragraphs and tables of a Word file, as they read with every tracked change accepted.

The XML is read as a stream. As a tree, which is how python-docx holds it, a file of 88 kB can
take a gigabyte.
"""

import zlib
from dataclasses import dataclass
from pathlib import Path
from xml.parsers import expat
from zipfile import BadZipFile, ZipFile

from hgf.errors import UserError
from hgf.files.text import require_size

BODY = "word/document.xml"
MARKS = {"br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}
# Text that was deleted or moved away, a drawing's second copy, and a paragraph's tab stops
UNSEEN = {"del", "moveFrom", "Fallback", "tabs"}
MOST_ELEMENTS = 2_000_000
DEEPEST = 200
DAMAGE = (
    BadZipFile, expat.ExpatError, zlib.error, EOFError, LookupError, OSError, RuntimeError,
    ValueError,
)  # fmt: skip


@dataclass(frozen=True)
class WordFile:
    """Each of `blocks` is a table's row of cells, or a paragraph as a row of one."""

    blocks: list[list[str]]

    @property
    def text(self) -> str:
        """A table's row is one line, with a tab between its cells."""
        return "\n".join("\t".join(cells) for cells in self.blocks)

    @property
    def table(self) -> list[list[str]]:
        """The rows of the width that holds most of the text. Empty if paragraphs hold it."""
        sizes: dict[int, int] = {}
        for cells in self.blocks:
            sizes[len(cells)] = sizes.get(len(cells), 0) + sum(map(len, cells))
        width = max(sizes, key=sizes.__getitem__, default=1)
        return [cells for cells in self.blocks if len(cells) == width > 1]


def read_word_file(path: Path) -> WordFile:
    body = _Body(path)
    parser = expat.ParserCreate(namespace_separator=" ")
    parser.buffer_text = True
    parser.StartElementHandler = body.open
    parser.EndElementHandler = body.close
    parser.CharacterDataHandler = body.add_text
    parser.StartDoctypeDeclHandler = body.refuse_doctype
    with path.open("rb") as file:
        try:
            package = ZipFile(file)
            require_size(path, package.getinfo(BODY).file_size)
            with package.open(BODY) as stream:
                while chunk := stream.read(2**22):
                    parser.Parse(chunk)
            parser.Parse(b"", True)
        except DAMAGE as error:
            raise UserError(
                f"{path} is damaged, cut off, or not a Word file. Save it again, or as plain text."
            ) from error
    return WordFile(body.blocks)


class _Body:
    """Gathers the blocks as the parser meets each element."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.blocks: list[list[str]] = []
        self.inside: list[str] = []  # The elements that are open
        self.pieces: list[str] = []  # Of the paragraph or cell so far
        self.cells: list[str] = []  # Of the row so far
        self.elements = 0

    def open(self, name: str, _attributes: object) -> None:
        self.inside.append(name.rpartition(" ")[2])
        self.elements += 1
        if self.elements > MOST_ELEMENTS or len(self.inside) > DEEPEST:
            raise UserError(
                f"{self.path} is past the limit of {MOST_ELEMENTS:,} XML elements, {DEEPEST} deep. "
                "Save it as plain text."
            )

    def add_text(self, text: str) -> None:
        if self.inside[-1] == "t" and UNSEEN.isdisjoint(self.inside):
            self.pieces.append(text)

    def close(self, _name: str) -> None:
        tag = self.inside.pop()
        if tag not in ("p", "tc", "tr", *MARKS) or not UNSEEN.isdisjoint(self.inside):
            return
        if tag in MARKS:
            self.pieces.append(MARKS[tag])
        elif "tc" in self.inside:
            self.pieces.append("\n")
        elif tag == "tc":
            self.cells.append(self._taken())
        elif tag == "tr":
            # A row of one cell only lays its paragraphs out, so they stay apart.
            is_table = len(self.cells) > 1
            self._add([" ".join(cell.split()) for cell in self.cells] if is_table else self.cells)
            self.cells = []
        else:
            self._add([self._taken()])

    def refuse_doctype(self, *_declared: object) -> None:
        raise ValueError("Word declares no entities, and they could expand without end.")

    def _add(self, cells: list[str]) -> None:
        """A run of empty blocks is kept as one."""
        if any(cells):
            self.blocks.append(cells)
        elif self.blocks and any(self.blocks[-1]):
            self.blocks.append([""])

    def _taken(self) -> str:
        text = "".join(self.pieces)
        self.pieces = []
        return text
