"""The library's messages, put in terms of the app's controls. The API's fields share the names."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from hgf.errors import UserError
from hgf.service.work import Task

FLAG = r"--(speakers|language|encoding|column|transcript)"
VALUE = r"""('[^']*'|[^\s,;()]*[^\s,.;()])"""
CONTROLS = {"column": "Columns"}
# How some files begin, and what each then is
SIGNATURES = {
    rb"\Z": "is empty",
    rb"\xff\xd8\xff|\x89PNG|GIF8|RIFF....WEBP|II\*\0|MM\0\*|....ftyp(hei|mif1|avif)": (
        "is a picture, not a recording"
    ),
}
RECORDING_SIGNATURES = rb"....ftyp|RIFF|OggS|fLaC|ID3|\x1a\x45\xdf\xa3"


def for_the_page(message: str) -> str:
    """The message with the app's controls in place of the command's flags."""

    def control(found: re.Match[str]) -> str:
        return CONTROLS.get(found[1], found[1].capitalize())

    def setting(found: re.Match[str]) -> str:
        value = found[2].strip("'")
        return f"“{value}” under {control(found)}"

    message = re.sub(rf"\({FLAG}\)", lambda found: f"under {control(found)}", message)
    message = re.sub(rf"{FLAG} {VALUE}", setting, message)
    return re.sub(FLAG, control, message)


def is_about_waiting(note: str) -> bool:
    """Whether a note explains a wait, such as a first download, and so is stale once that ends."""
    return note.endswith("This is done once.")


@contextmanager
def in_plain_words(task: Task, names: Mapping[str, str], *files: Path | None) -> Iterator[None]:
    """Reword the block's error and notes.

    Args:
        task: It holds the notes.
        names: What the user calls each path of ours. The first that fits is used.
        files: The inputs. One that is empty, or is a picture, is refused before the block.
    """

    def reworded(message: str) -> str:
        for path, name in names.items():
            message = message.replace(path, name)
        return for_the_page(message)

    try:
        beginnings = {path: _beginning(path) for path in files if path}
        for path, beginning in beginnings.items():
            for signature, what in SIGNATURES.items():
                if re.match(signature, beginning, re.DOTALL):
                    raise UserError(f"{path} {what}. Choose another file.")
        with _suspecting_a_cut(beginnings):
            yield
    except UserError as error:
        raise UserError(reworded(str(error))) from None
    finally:
        task.notes[:] = map(reworded, task.notes)


@contextmanager
def _suspecting_a_cut(beginnings: Mapping[Path, bytes]) -> Iterator[None]:
    """FFmpeg says only "invalid data" of a recording whose end is missing."""
    try:
        yield
    except UserError as error:
        for path, beginning in beginnings.items():
            is_unreadable = str(error).startswith(f"{path} cannot be read")
            if is_unreadable and re.match(RECORDING_SIGNATURES, beginning, re.DOTALL):
                raise UserError(f"{error} It may be cut off: copy or export it again.") from None
        raise


def _beginning(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(16)
    except OSError as error:
        raise UserError(f"{path} cannot be opened: {error.strerror}.") from None
