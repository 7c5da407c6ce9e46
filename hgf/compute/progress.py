"""Progress bars and notes, on standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from rich.console import Console
from rich.progress import track

from hgf.errors import without_controls

Item = TypeVar("Item")
_COLLECTED: ContextVar[list[str] | None] = ContextVar("notes", default=None)
_BETWEEN_STEPS: ContextVar[Callable[[], None] | None] = ContextVar("between steps", default=None)


def progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    """Yield `items`, under a bar if there is a terminal. `total` counts items with no `len`."""
    if hook := _BETWEEN_STEPS.get():
        return _with_hook(items, hook)
    console = Console(stderr=True)
    return track(
        items, description, total, console=console, transient=True, disable=not console.is_terminal
    )


def note(message: str) -> None:
    """Tell the user something that is no error and no part of the result."""
    collected = _COLLECTED.get()
    if collected is None:
        print(without_controls(message), file=sys.stderr, flush=True)
    else:
        collected.append(message)


@contextmanager
def collecting_notes(collected: list[str]) -> Iterator[None]:
    """Append this thread's notes to `collected`. They may quote files that no log should hold."""
    token = _COLLECTED.set(collected)
    try:
        yield
    finally:
        _COLLECTED.reset(token)


@contextmanager
def between_steps(hook: Callable[[], None]) -> Iterator[None]:
    """In this thread, `progress` calls `hook` before each item and shows no bar.

    The hook may wait, or raise an error to stop the work.
    """
    token = _BETWEEN_STEPS.set(hook)
    try:
        yield
    finally:
        _BETWEEN_STEPS.reset(token)


def _with_hook(items: Iterable[Item], hook: Callable[[], None]) -> Iterator[Item]:
    for item in items:
        hook()
        yield item
