"""Parameters as Python gives them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hgf.components.settings import read_params
from hgf.errors import UserError
from hgf.workspace.parameters import assign, require_known

Given = Mapping[str, Any] | str | Path | None


def gather(given: Given, sections: Mapping[str, Any], used: tuple[str, ...]) -> dict[str, Any]:
    """The parameters of one call, checked, in the shape of params.yaml.

    Args:
        given: The path of a params.yaml, or a dict of its sections or of keys like `train.lr`.
        sections: Values that win over `given`.
        used: The sections that the call reads. Any other in `sections` is refused.
    """
    if idle := [name for name in sections if name not in used]:
        raise UserError(f"'{idle[0]}' has no effect here. This step takes {', '.join(used)}.")
    params: dict[str, Any] = {"corpus": {"kind": "table", "root": "."}}
    values = {}
    if isinstance(given, str | Path):
        params |= read_params(Path(given).expanduser())
    else:
        values = _dotted(given or {})
    try:
        assign(params, values | _dotted(sections))
    except UserError as error:
        raise UserError(str(error).removeprefix("params.yaml: ")) from None
    return params


def in_sections(*layers: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Sections or keys like `train.lr`, as sections. A later layer wins."""
    sections: dict[str, dict[str, Any]] = {}
    for layer in layers:
        for key, value in _dotted(layer).items():
            require_known(key)
            section, name = key.split(".")
            sections.setdefault(section, {})[name] = value
    return sections


def _dotted(values: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in values.items():
        nested = isinstance(value, Mapping) and "." not in name
        flat |= {f"{name}.{key}": part for key, part in value.items()} if nested else {name: value}
    return {key: str(value) if isinstance(value, Path) else value for key, value in flat.items()}
