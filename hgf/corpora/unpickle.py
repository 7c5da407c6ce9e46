"""Open a pickle of NumPy arrays and plain containers, and run nothing that it names.

NumPy's own constructors trust their arguments, so checked ones stand in for them.
"""

import math
import pickle
from collections import OrderedDict, defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from hgf.errors import UserError

MAX_BYTES = 2 * 2**30


class _Dtype:
    """Stands in for `np.dtype`, and admits only numbers, strings and objects."""

    def __init__(self, code: str, *_: Any) -> None:
        self.real = np.dtype(code)
        if self.real.kind not in "biufUSO":
            raise ValueError(f"arrays of {self.real} are not features")

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.real = self.real.newbyteorder(state[1])


class _Array(np.ndarray):
    """Stands in for `np.ndarray`, and checks that its content is as long as its shape says."""

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, shape, dtype, fortran, content = state
        each = 1 if dtype.real.hasobject else dtype.real.itemsize
        if len(content) != math.prod(shape) * each:
            raise ValueError("an array's size does not fit its content")
        super().__setstate__((1, shape, dtype.real, fortran, content))


class Sample:
    """Stands in for any class of this name. It keeps the attributes, and has none of the code."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.attributes = dict(state)


def _from_buffer(content: Any, dtype: _Dtype, shape: Any, order: Any = "C") -> np.ndarray:
    # Python 2 wrote bytes as text.
    raw = content.encode("latin1") if isinstance(content, str) else content
    return np.frombuffer(raw, dtype.real).reshape(shape, order=order)


ADMITTED: dict[str, Any] = {
    "numpy.dtype": _Dtype,
    "numpy.ndarray": None,  # Only ever an argument of _reconstruct
    "numpy.core.multiarray._reconstruct": lambda *_: _Array(0),
    "numpy.core.multiarray.scalar": lambda dtype, content: _from_buffer(content, dtype, ()).item(),
    "numpy.core.numeric._frombuffer": _from_buffer,
    "_codecs.encode": lambda text, _: text.encode("latin1"),
    "builtins.bytes": lambda: b"",
    "copyreg._reconstructor": lambda *_: Sample(),  # How protocols 0 and 1 make an object
    "builtins.object": None,  # Only ever its argument
    "collections.OrderedDict": OrderedDict,
    "collections.defaultdict": defaultdict,
    **{f"builtins.{kind.__name__}": kind for kind in (set, frozenset, list, dict, tuple)},
}


class _Refused(Exception):
    pass


# The unpickler written in Python: the C one allocates whatever a memo index asks for.
class _Unpickler(pickle._Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        known = f"{module}.{name}".replace("numpy._core", "numpy.core")
        known = known.replace("__builtin__", "builtins").replace("copy_reg", "copyreg")
        if name == "Sample":
            return Sample
        if known not in ADMITTED:
            raise _Refused(f"{module}.{name}")
        return ADMITTED[known]


def load_plain_data(path: Path) -> Any:
    """What the pickle at `path` holds. One that names anything outside `ADMITTED` is refused."""
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is past the limit of {MAX_BYTES >> 30} GiB for a pickle.")
    with path.open("rb") as file:
        try:
            return _Unpickler(file, encoding="latin1").load()
        except _Refused as name:
            raise UserError(
                f"{path} names {str(name)[:80]!r}, which could run code, so it is refused. "
                "Save it with only NumPy arrays, lists, sets, tuples and dicts."
            ) from None
        except Exception as error:  # Damage can raise nearly anything.
            raise UserError(
                f"{path} is cut short or is not a pickle ({type(error).__name__}). Get it again."
            ) from error
