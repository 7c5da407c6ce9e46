"""The library's messages, put in terms of the app's controls. The API's fields share the names."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from hgf.errors import UserError
from hgf.service.work import Task

FLAG = r"--(speakers|language|encoding|column|transcript)"
VALUE = r"""('[^']*'|[^\s,;()]*[^\s,.;()])"""
CONTROLS = {"column": "Columns"}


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
def in_plain_words(task: Task, names: Mapping[str, str]) -> Iterator[None]:
    """Reword the block's error and notes.

    Args:
        task: It holds the notes.
        names: What the user calls each path of ours. The first that fits is used.
    """

    def reworded(message: str) -> str:
        for path, name in names.items():
            message = message.replace(path, name)
        return for_the_page(message)

    try:
        yield
    except UserError as error:
        raise UserError(reworded(str(error))) from None
    except PermissionError as error:
        raise UserError(reworded(f"{error.filename}: {error.strerror}.")) from None
    finally:
        task.notes[:] = map(reworded, task.notes)
