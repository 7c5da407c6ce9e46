"""A transcript file, as the dialects see it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar
from unicodedata import normalize

import ftfy

from hgf.errors import UserError
from hgf.files.records import JSON_SUFFIXES, parse_json
from hgf.files.sheets import MAX_ROWS
from hgf.files.text import MAX_CHARACTERS, MAX_TURNS, without_escapes

JSON_OPENING = re.compile(r'\s*(?:\{\s*"|\[\s*\{\s*")')
HEAD = 400  # Lines that are enough to know a dialect by
Item = TypeVar("Item")


@dataclass(frozen=True)
class Source:
    """A file's path and text, with the views of it that several dialects need."""

    path: Path
    text: str

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @cached_property
    def json(self) -> Any:
        """The parsed content, or None if the file is not meant as JSON."""
        if self.suffix not in JSON_SUFFIXES and not JSON_OPENING.match(self.text):
            return None
        return parse_json(self.path, self.text) or []

    @cached_property
    def lines(self) -> list[str]:
        """Every line, with plain spaces, and without a terminal's colours."""
        self.require_short_lines()
        lines = self.text.split("\n")
        # Repaired first, because the bytes of a garbled letter can look like control codes
        repaired = (
            line if line.isascii() else normalize("NFC", ftfy.fix_encoding(line)) for line in lines
        )
        plain = (without_escapes(line).replace("\xa0", " ") for line in repaired)
        return [line.lstrip("\ufeff").rstrip() for line in plain]

    @cached_property
    def head(self) -> list[str]:
        """The first lines that are not blank."""
        return list(islice(filter(None, map(str.strip, self.lines)), HEAD))

    def require_short_lines(self) -> None:
        if self.text.count("\n") > MAX_ROWS:
            raise UserError(f"{self.path} is past the limit of {MAX_ROWS:,} lines. Split it.")
        for number, line in enumerate(self.text.split("\n"), start=1):
            if len(line) > MAX_CHARACTERS:
                limit = f"the limit of {MAX_CHARACTERS:,} characters"
                raise self.error(number, f"it is past {limit}. Split it.")

    def limited(self, turns: Iterable[Item]) -> list[Item]:
        """The turns as a list. A file is refused as soon as it has given too many."""
        kept = list(islice(turns, MAX_TURNS + 1))
        if len(kept) > MAX_TURNS:
            raise UserError(f"{self.path} is past the limit of {MAX_TURNS:,} turns. Split it.")
        return kept

    def error(self, number: int, message: str) -> UserError:
        return UserError(f"{self.path}, line {number}: {message}")


def field(content: Any, *keys: str | int) -> Any:
    """What lies at this place in parsed JSON, or None."""
    for key in keys:
        try:
            content = content[key]
        except (KeyError, IndexError, TypeError):
            return None
    return content
