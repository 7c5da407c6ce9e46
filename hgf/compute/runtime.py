"""Where work runs. Environment variables set it, because it is no part of an experiment."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from hgf.errors import UserError


def own_process() -> None:
    """Tune a process that is all ours, such as a command or a stage. Never call it in a library.

    The garbage collector would search the libraries' million objects again and again as they are
    imported, and once more at exit, which together takes longer than many a stage's work.
    """
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # Until it has freed a large block, glibc hands each freed tensor's pages back to the system.
    bytes(31 * 2**20)
    # A console in an encoding such as cp1252 shows a letter that it lacks by its code.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def worker_count() -> int:
    """Processes for extraction, as joblib counts them: -1 is one for each core."""
    return whole_number("HGF_WORKERS", default=-1, least=1)


def checkpoint_seconds() -> int:
    """How long training goes between checkpoints."""
    return whole_number("HGF_CHECKPOINT_SECONDS", default=120, least=0)


def switch(variable: str) -> bool:
    """Whether something that is on by default is still on: 0 in `variable` turns it off."""
    value = os.environ.get(variable) or "1"
    if value not in ("0", "1"):
        raise UserError(f"{variable} is '{value}'. Set it to 0 for off, or 1 for on.")
    return value == "1"


def whole_number(variable: str, default: int, least: int) -> int:
    """The number in an environment `variable`, which must be `least` or more, or else `default`."""
    value = os.environ.get(variable)
    if not value:
        return default
    if not value.isdecimal() or int(value) < least:
        raise UserError(f"{variable} is '{value}'. Set it to a whole number from {least} up.")
    return int(value)


@contextmanager
def environment(defaults: Mapping[str, str]) -> Iterator[None]:
    """Set the variables that the user has not, for as long as the block runs."""
    added = {name: value for name, value in defaults.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)
