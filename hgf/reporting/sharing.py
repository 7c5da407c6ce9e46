"""A page that people pass on must not say where its maker keeps their files."""

import re
from collections.abc import Mapping
from typing import Any

# From where a path starts outside the workspace to its last separator. Folders may hold spaces.
FOLDERS = re.compile(
    r"(?<![\w.…/\\~-])(?:~[\w.-]*|\.\.|[A-Za-z]:)?[/\\](?! )(?:.*[/\\])?(?=[^/\\])"
)


def without_folders(value: Any) -> Any:
    """Any JSON value, with each such path cut to its last name."""
    if isinstance(value, Mapping):
        return {without_folders(key): without_folders(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [without_folders(part) for part in value]
    return FOLDERS.sub("…/", value) if isinstance(value, str) else value
