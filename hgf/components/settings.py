"""Read params.yaml, and check a section against the settings class that owns it."""

import difflib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from ruamel.yaml import YAML, YAMLError

from hgf.errors import UserError


class Settings(BaseModel):
    """Typed fields with defaults. An unknown key is refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Naming(Settings):
    """A section that names a component. The keys that are not its own are that component's."""

    model_config = ConfigDict(extra="allow")

    @property
    def own(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


Section = TypeVar("Section", bound=Settings)


def read_params(path: Path) -> dict[str, Any]:
    try:
        params = YAML(typ="safe", pure=True).load(path)
    except YAMLError as error:
        raise UserError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(params, dict):
        raise UserError(f"{path} must hold keys with their values, one to a line.")
    return params


def read_section(
    params: Mapping[str, Any],
    name: str,
    settings: type[Section],
    owner: str = "",
    beside: Collection[str] = (),
) -> Section:
    """The section `name` of `params`, checked against the class `settings`.

    For the error's sake, `owner` names the component whose settings these are, and `beside` lists
    the section's other keys.
    """
    try:
        return settings.model_validate(params.get(name) or {})
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join([name, *map(str, fault["loc"][:1])])
        if fault["type"] == "extra_forbidden":
            known = [*settings.model_fields, *beside]
            near = difflib.get_close_matches(str(fault["loc"][0]), known, n=1)
            fix = f"Remove it. There are: {', '.join(known)}."
            if near:
                fix = f"Did you mean {near[0]}?"
            advice = f"is not a setting of {owner}. {fix}" if owner else f"is not a setting. {fix}"
        elif fault["type"] == "missing":
            advice = "is missing. Add it."
        else:
            advice = f"is {fault['input']!r}. {fault['msg'].removeprefix('Value error, ')}."
        raise UserError(f"params.yaml: {key} {advice}") from error
