"""From a name in params.yaml to a class and its settings. No other class is imported."""

import difflib
import importlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

from hgf.components.plugins import import_plugin
from hgf.components.settings import Settings, read_section
from hgf.errors import UserError
from hgf.staleness.sources import Source, is_plugin


class Component:
    """A subclass declares its settings in a nested class, and gets them as `self.settings`."""

    Settings: ClassVar[type[Settings]] = Settings
    settings: Any


@dataclass(frozen=True)
class Kind:
    key: str  # The parameter that names one, such as model.name
    base: str  # The name of the class that each extends
    built_in: Mapping[str, str]  # Each name's module
    otherwise: str = ""  # The module for any other name, such as a hub model's
    # What params.yaml lists whichever is named. One that lacks such a key bears just this value.
    listed: Mapping[str, Any] = field(default_factory=dict)
    beside: tuple[str, ...] = ()  # Keys of the section that are no component's

    def module_of(self, name: str) -> str:
        if module := self.built_in.get(name.lower(), self.otherwise):
            return module
        near = difflib.get_close_matches(name.lower(), self.built_in, n=1)
        raise UserError(
            f"{self.key} is '{name}'. {f'Did you mean {near[0]}? ' if near else ''}"
            f"Choose from {', '.join(self.built_in)}, or name a .py file."
        )

    def source(self, name: str, root: Path | None = Path()) -> Source:
        """`root` is where a file's path starts. None: the user's code is not to be trusted."""
        if not is_plugin(name):
            return Source.of_module(self.module_of(name))
        if root is None:
            raise UserError(
                f"This model carries its maker's code ({name}), which opening it would run. "
                "Read that first. Then add --trust-code, or trust_code=True in Python."
            )
        return Source.of_file(self.key, name, root)

    def find(self, name: str, root: Path | None = Path()) -> type[Any]:
        if is_plugin(name):
            return self._class_in(import_plugin(self.source(name, root)), name)
        return self._class_in(importlib.import_module(self.module_of(name)), name)

    def settings_for(self, found: type[Component], name: str, values: Mapping[str, Any]) -> Any:
        section, key = self.key.split(".")
        own = {
            setting: value
            for setting, value in values.items()
            if setting in found.Settings.model_fields or (setting, value) not in self.listed.items()
        }
        return read_section({section: own}, section, found.Settings, name, (key, *self.beside))

    def _class_in(self, module: ModuleType, name: str) -> type[Any]:
        defined = {
            found
            for found in vars(module).values()
            if isinstance(found, type) and issubclass(found, Component)
            if found.__module__ == module.__name__
            if any(parent.__name__ == self.base for parent in found.__mro__[1:])
        }
        leaves = [found for found in defined if not defined & {*found.__subclasses__()}]
        if len(leaves) != 1:
            raise UserError(
                f"{self.key} is {name}, which must define one class that extends hgf.{self.base}. "
                f"It defines {len(leaves)}. `hgf new` writes a file to start from."
            )
        return leaves[0]
