"""The one error that users are meant to read."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class UserError(Exception):
    """A mistake in the input. The message names the file, the row or key, and the fix."""

    def __str__(self) -> str:
        """It quotes the user's files, whose control codes must not reach the terminal."""
        return without_controls(super().__str__())


def without_controls(text: str) -> str:
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", text)


@contextmanager
def plain_errors() -> Iterator[None]:
    """End the program with the message, not a traceback, for a fault outside our code."""
    try:
        yield
    except (UserError, OSError) as error:
        sys.exit(f"error: {error}")
