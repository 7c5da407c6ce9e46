"""From a name in params.yaml or in a bundle to a class and its settings.

A name is a built-in's or a user's file's, and from Python a class may stand in its place. Only this
package knows the difference.
"""

import difflib
import importlib
import os
import uuid
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from hgf.components.component import Component, texts_in
from hgf.components.plugins import Plugin, import_plugin
from hgf.components.settings import read_section
from hgf.errors import UserError, importing
from hgf.staleness.sources import Source


@dataclass(frozen=True)
class Kind:
    """Corpus readers, models, or one modality's extractors."""

    key: str  # The parameter that names one, such as model.name
    base: str  # The name of the class that each extends
    built_in: Mapping[str, str]  # Each name's module. The first is the default.
    otherwise: str = ""  # The module for any other name, such as a hub model's
    # The keys that a new params.yaml lists, with their values. They may stay whichever is named.
    listed: Mapping[str, Any] = field(default_factory=dict)
    beside: tuple[str, ...] = ()  # Keys of the section that are no component's
    slow_to_import: bool = False  # Then a built-in is not imported just to check listed values.

    @property
    def section(self) -> str:
        return self.key.partition(".")[0]

    def choose(self, params: Mapping[str, Any]) -> "Choice":
        """The one that these parameters name."""
        name, values = self._split(params.get(self.section) or {})
        return replace(self.named(name, values), params=params)

    def named(self, name: str | type, values: Mapping[str, Any] | None = None) -> "Choice":
        """The one of this name, or this very class, with `values` as its settings."""
        if isinstance(name, type):
            return Choice(self, name.__name__, values or {}, Path.cwd(), defined=name)
        return Choice(self, str(name), values or {}, Path.cwd())

    def recall(self, facts: Mapping[str, Any], root: Path | None) -> "Choice":
        """The one that a bundle or a stored model describes. Facts that are no settings are left.

        `root` is where the path of a user's file starts, or None if such code is not trusted.
        """
        name, values = self._split(facts)
        return Choice(self, name, values, root and root.absolute(), is_stored=True)

    def _split(self, section: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
        naming_key = self.key.partition(".")[2]
        name = section.get(naming_key) or next(iter(self.built_in))
        common = (naming_key, *self.beside)
        return name, {key: value for key, value in section.items() if key not in common}


@dataclass(frozen=True)
class Choice:
    """A component that has been named. Nothing is imported until its class is needed."""

    kind: Kind
    name: str
    values: Mapping[str, Any]  # Its settings as they were given
    root: Path | None
    params: Mapping[str, Any] = field(default_factory=dict)  # For its `extra_section`
    is_stored: bool = False
    defined: type | None = None  # The class, if it was given itself, as from a notebook's cell

    @cached_property
    def cls(self) -> type[Any]:
        if self.defined:
            if not self._is_of_kind(self.defined):
                raise UserError(f"{self.kind.key}: {self.name} must extend hgf.{self.kind.base}.")
            return self.defined
        if self._plugin:
            module = self._plugin.module
        else:
            with importing(f"{self.kind.key} {self.name}"):
                module = importlib.import_module(self._built_in_module())
        defined = {found for found in vars(module).values() if self._is_of_kind(found)}
        defined = {found for found in defined if found.__module__ == module.__name__}
        leaves = [found for found in defined if defined.isdisjoint(found.__subclasses__())]
        if len(leaves) != 1:
            raise UserError(
                f"{self.kind.key} is {self.name}, which must define one class that extends "
                f"hgf.{self.kind.base}. It defines {len(leaves)}. "
                "`hgf new` writes a file to start from."
            )
        return leaves[0]

    @cached_property
    def settings(self) -> Any:
        """An instance of the class's `Settings`. A key that it lacks is refused."""
        section, naming_key = self.kind.key.split(".")
        fields = self.cls.Settings.model_fields
        values = {
            key: value
            for key, value in self.values.items()
            if key in fields or not (self.is_stored or (key, value) in self.kind.listed.items())
        }
        if naming_key in fields:  # It wants its name, such as a hub model's.
            values[naming_key] = self.name
        if self.cls.extra_section and not self.is_stored:
            values |= self._extra_values()
        beside = (naming_key, *self.kind.beside)
        with self.running():
            return read_section({section: values}, section, self.cls.Settings, self.name, beside)

    @cached_property
    def source(self) -> Source:
        """Where its code is. A user's file that is absent, or is not trusted, is refused."""
        if not self._is_plugin:
            return Source.of_module(self._built_in_module())
        if self.root is None:
            raise UserError(
                f"This model carries its maker's code ({self.name}), which opening it would run. "
                "Read that first. Then add --trust-code, or trust_code=True in Python."
            )
        return Source.of_file(self.kind.key, self.name, self.root)

    def code_digest(self) -> str:
        """It changes with the code. A class in memory may use any variable, so it is always new."""
        return uuid.uuid4().hex if self.defined else self.source.digest()

    def check(self) -> None:
        """Refuse a wrong name or setting now, before any work is done."""
        _ = self.source if self._is_plain_built_in else self.settings

    def files_read(self) -> list[Path]:
        """The files and folders that it declares."""
        return [] if self._is_plain_built_in else list(self.cls.files_read(self.settings))

    def code_files(self) -> list[Path]:
        """The code that does not come with hgf, and so must travel with a bundle."""
        if self.defined:
            raise UserError(
                f"{self.name} exists only in this Python process, so a bundle cannot carry it. Put "
                "the class and its imports in a file (in a notebook, start its cell with "
                f'`%%writefile mine.py`), and train with {self.kind.key}="mine.py" in its place.'
            )
        return list(self.source.own_files().values()) if self._is_plugin else []

    @cached_property
    def data_files(self) -> list[Path]:
        """The files under `root` that such code, or a value given to it, names."""
        if not self._is_plugin:
            return []
        root = self.source.root
        assert root
        named = [root / text for text in texts_in(dict(self.values)) if not Path(text).anchor]
        found = {Path(os.path.normpath(path)) for path in (*self.source.own_data_files(), *named)}
        return sorted(path for path in found if path.is_relative_to(root) and os.path.isfile(path))  # noqa: PTH113

    def running(self) -> AbstractContextManager[None]:
        """The block in which to call it, so that it finds its own modules and data files."""
        if not self._plugin:
            return nullcontext()
        return self._plugin.running(self.root if self.data_files else None)

    @property
    def _is_plugin(self) -> bool:
        return self.name.endswith(".py")

    @property
    def _is_plain_built_in(self) -> bool:
        is_as_listed = self.values.items() <= self.kind.listed.items()
        return self.kind.slow_to_import and is_as_listed and not (self._is_plugin or self.defined)

    @cached_property
    def _plugin(self) -> Plugin | None:
        return import_plugin(self.source) if self._is_plugin else None

    def _built_in_module(self) -> str:
        names = self.kind.built_in
        module = names.get(self.name.lower(), self.kind.otherwise)
        if not module:
            near = difflib.get_close_matches(self.name.lower(), names, n=1)
            guess = f"Did you mean {near[0]}? " if near else ""
            raise UserError(
                f"{self.kind.key} is '{self.name}'. {guess}"
                f"Choose from {', '.join(names)}, or name a .py file."
            )
        return module

    def _is_of_kind(self, found: Any) -> bool:
        if not (isinstance(found, type) and issubclass(found, Component)):
            return False
        return any(parent.__name__ == self.kind.base for parent in found.__mro__[1:])

    def _extra_values(self) -> dict[str, Any]:
        extra_name, extra_settings = self.cls.extra_section
        for key in self.values:
            if key in extra_settings.model_fields:
                raise UserError(
                    f"params.yaml: {self.kind.section}.{key} is not a setting. "
                    f"It belongs under {extra_name}."
                )
        return read_section(self.params, extra_name, extra_settings).model_dump(exclude_unset=True)
