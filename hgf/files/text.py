"""A text file's content, and words as they were meant."""

import codecs
import re
from collections.abc import Sequence
from pathlib import Path

import chardet
import ftfy

from hgf.compute.progress import note
from hgf.errors import UserError

MAX_BYTES = 64 * 2**20
MAX_CHARACTERS = 10_000  # Of one utterance
MAX_TURNS = 30_000  # Of one dialogue
ENCODINGS = (
    "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1250", "cp1251",
    "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp932", "cp949", "gb18030", "big5hkscs",
)  # fmt: skip
# Not U+0085, which is an ellipsis from cp1252 that `clean_text` has yet to repair
SPACES = "".join(filter(str.isspace, map(chr, range(0x3001)))).replace("\x85", "")
ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def require_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise UserError(f"{path} is past the limit of {MAX_BYTES >> 20} MiB of text. Split it.")


def encoding_of(path: Path) -> str:
    """The file's encoding. One that is not Unicode is a guess, so a note names it."""
    require_size(path, path.stat().st_size)
    data = path.read_bytes()
    if data.isascii() and b"\0" not in data:  # Detection is slow, and UTF-16 has null bytes.
        return "utf-8"
    found = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=MAX_BYTES)
    # Nothing is detected in a file that holds control codes, as CHAT files do.
    name = codecs.lookup(found["encoding"] or "utf-8").name
    if not (name.startswith("utf") or data.isascii()):
        note(f"{path} was read as {name}. If letters look wrong, name its encoding (--encoding).")
    return name


def read_text(path: Path, encoding: str | None = None) -> str:
    """The file's text, with every line end as `\\n`. No `encoding` means the detected one."""
    require_size(path, path.stat().st_size)
    encoding = encoding or encoding_of(path)
    try:
        return _unfenced(path.read_text(encoding).removeprefix("\ufeff"))
    except LookupError:
        raise UserError(f"'{encoding}' is not an encoding. Name one such as cp1250.") from None
    except UnicodeError:
        raise UserError(
            f"{path} is not text in {encoding}. Save it as UTF-8, or name its encoding "
            "(--encoding)."
        ) from None


def _unfenced(text: str) -> str:
    """Text that was copied from Markdown may bring its fence. Every line keeps its number."""
    fenced = re.fullmatch(r"```\w*(\n.*\n)```\s*", text, re.DOTALL)
    return fenced[1] if fenced else text


def read_lines(path: Path, encoding: str | None = None) -> list[str]:
    """The file's lines. `splitlines` would also break at the U+0085 in MELD's text."""
    return read_text(path, encoding).split("\n")


def note_left_out(path: Path, lines: Sequence[str]) -> None:
    """Tell the user of the lines of a file that are not read as speech."""
    filled = [line.strip() for line in lines if line.strip()]
    if filled:
        count = "1 line" if len(filled) == 1 else f"{len(filled):,} lines"
        note(f"{path}: left out {count} as not speech, from '{printable(filled[0][:40])}'.")


def trimmed(text: str) -> str:
    """`strip`, for text that has not been through `clean_text`."""
    return text.strip(SPACES)


def clean_text(text: str) -> str:
    """An utterance with mojibake and control characters repaired, and its spaces made plain."""
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"That is past the limit of {MAX_CHARACTERS:,} characters. Split it.")
    if text.isascii() and text.isprintable():
        return text.strip()  # Repair is slow, and finds nothing here.
    fixed = ftfy.fix_text(text, uncurl_quotes=False, unescape_html=False)
    return without_escapes(fixed).replace("\xa0", " ").strip()


def without_escapes(text: str) -> str:
    """Tabs and line ends are the only control codes left."""
    return ESCAPES.sub("", text)


def printable(text: str) -> str:
    """Text from a file must not reach the terminal as an escape sequence."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
