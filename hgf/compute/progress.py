"""Progress bars and notes, on standard error."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from rich.console import Console
from rich.progress import track

from hgf.errors import without_controls

Item = TypeVar("Item")
_COLLECTED: ContextVar[list[str] | None] = ContextVar("notes", default=None)


def progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    console = Console(stderr=True)
    return track(
        items, description, total, console=console, transient=True, disable=not console.is_terminal
    )


def note(message: str) -> None:
    if (collected := _COLLECTED.get()) is None:
        print(without_controls(message), file=sys.stderr, flush=True)
    else:
        collected.append(message)


@contextmanager
def collecting_notes(collected: list[str]) -> Iterator[None]:
    """This thread's notes go to a caller, in place of a log. They may quote the caller's files."""
    token = _COLLECTED.set(collected)
    try:
        yield
    finally:
        _COLLECTED.reset(token)
