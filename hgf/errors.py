"""The one error that users are meant to read."""

import re
import sys
import traceback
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
    except UserError as error:
        sys.exit(f"error: {error}")
    except Exception as error:
        fault = import_fault(error)
        if fault or isinstance(error, OSError):
            sys.exit(f"error: {fault or error}")
        raise


@contextmanager
def importing(user: str) -> Iterator[None]:
    """Report a library that is absent or broken as that. `user` names what needs it."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        if fault := import_fault(error, user):
            raise fault from error
        if isinstance(error, FileNotFoundError | PermissionError):
            raise UserError(f"{user} cannot be imported: {error}") from error
        if isinstance(error, OSError):  # ctypes raises this for a broken native library.
            raise _broken(user, "a library", error) from error
        raise


def import_fault(error: BaseException, user: str = "hgf") -> UserError | None:
    """A message for `error`, if a library that is absent or fails to import caused it.

    A broken library may raise anything, and transformers hides that behind an error of its own.
    """
    chain = [error]
    while chain[-1].__cause__:
        chain.append(chain[-1].__cause__)
    cause = chain[-1]
    if isinstance(cause, ModuleNotFoundError) and cause.name:
        return UserError(f"{user} needs '{cause.name}'. Install it.")
    frames = [frame for link in chain for frame, _ in traceback.walk_tb(link.__traceback__)]
    being_imported = [
        frame.f_globals.get("__name__", "").partition(".")[0]
        for frame in frames
        if frame.f_code.co_name == "<module>"
    ]
    if being_imported and _is_library(being_imported[-1]):
        return _broken(user, being_imported[-1], cause)
    if any(isinstance(link, ImportError) for link in chain):
        return _broken(user, "a library", cause)
    return None


def _is_library(package: str) -> bool:
    """A fault in hgf or in a user's own file keeps its traceback."""
    from importlib.metadata import packages_distributions

    return package != "hgf" and package in packages_distributions()


def _broken(user: str, library: str, cause: BaseException) -> UserError:
    reason = " ".join(str(cause).split()) or type(cause).__name__
    return UserError(
        f"{user} needs {library}, which fails to import: {reason}\n"
        "Install that library again, in a version that fits the others."
    )
