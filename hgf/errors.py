"""The one error that users are meant to read."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class UserError(Exception):
    """A mistake in what the user gave, and not a fault in hgf.

    Commands show its message with no traceback, so the message should name the file, the row or
    key, and the fix. Raise it from your own reader, extractor or model in the same way:

        raise UserError(f"{path}, row 7: the label is empty. Fill it in, or delete the row.")
    """

    def __str__(self) -> str:
        """The message may quote the user's files, whose control codes must not reach a terminal."""
        return without_controls(super().__str__())


def without_controls(text: str) -> str:
    """`text` with a space for each control character but tab and newline."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", text)


@contextmanager
def plain_errors() -> Iterator[None]:
    """End the program with the message, not a traceback, for a fault outside our code."""
    try:
        yield
    except (UserError, OSError) as error:
        sys.exit(f"error: {error}")
