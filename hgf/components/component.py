"""What a corpus reader, an extractor and a model have in common."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar

from hgf.components.settings import Settings


class Component:
    """A subclass declares its settings in a nested class, and gets them as `self.settings`."""

    Settings: ClassVar[type[Settings]] = Settings
    # A second section of params.yaml that holds some of its settings: its name, and which ones
    extra_section: ClassVar[tuple[str, type[Any]] | None] = None
    settings: Any

    @classmethod
    def files_read(cls, settings: Any) -> list[Path]:
        """The files and folders whose change makes its work stale: those that `settings` name."""
        return paths_in(settings.model_dump(mode="json"))

    @classmethod
    def parameters_to_adapt(
        cls, section: str, facts: Mapping[str, Any], folder: str
    ) -> dict[str, Any]:
        """The parameters, such as `text.width`, of a workspace that adapts a bundle that has it.

        `section` is the one that names it, `facts` are what the bundle's index keeps of it, and
        `folder` holds what it saved.
        """
        extra_name, extra_settings = cls.extra_section or ("", Settings)
        parameters = {}
        for key, value in facts.items():
            if key in extra_settings.model_fields:
                parameters[f"{extra_name}.{key}"] = value
            elif key in cls.Settings.model_fields:
                parameters[f"{section}.{key}"] = value
        return parameters


def texts_in(value: Any) -> Iterator[str]:
    """Every string in a JSON value, however deep."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from texts_in(part)


def paths_in(value: Any) -> list[Path]:
    """The strings in a JSON value that name a file or a folder, other than one that we are in."""
    paths = [Path(os.path.expanduser(text)) for text in texts_in(value)]  # noqa: PTH111
    # Path's own methods raise on a string that cannot be a name.
    present = [path for path in paths if os.path.exists(path)]  # noqa: PTH110
    return [path for path in present if not Path.cwd().is_relative_to(path.resolve())]
