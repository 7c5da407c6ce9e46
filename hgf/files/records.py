"""The lists of records in a JSON or JSONL file, each made flat so that it can be a table."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from hgf.errors import UserError
from hgf.files.column_names import column_name, usual_names

JSON_SUFFIXES = (".json", ".jsonl")
ALTERNATIVES = ("alternatives", "nbest")  # A recogniser's guesses, of which the first is best
WORD_LISTS = ("words", "word_segments", "tokens", "elements")
DEEPEST = 10
SAMPLE = 200
LONGEST_INHERITED = 200
Flat = dict[str, str]


@dataclass(frozen=True, eq=False)
class Parent:
    """A record in one list that holds another list, as a conversation holds its messages."""

    record: Mapping[str, Any]
    above: "Parent | None"

    @cached_property
    def cells(self) -> Flat:
        """Its short fields, and those of the records above it."""
        own = {name: cell for name, cell in flat(self.record).items() if _is_short(cell)}
        return (self.above.cells if self.above else {}) | own


@dataclass
class RecordList:
    """All the records that lie under one dotted `name`, each with its parent if it has one."""

    name: str
    entries: list[tuple[Mapping[str, Any], Parent | None]] = field(default_factory=list)

    @cached_property
    def sample(self) -> list[Flat]:
        """Records from all through the list, with only their own fields."""
        step = 1 + len(self.entries) // SAMPLE
        return [flat(record) for record, _ in self.entries[::step]]

    @cached_property
    def fields(self) -> list[str]:
        return list({name: 0 for record in self.sample for name in record})

    @property
    def holds_single_words(self) -> bool:
        return self.name.rpartition(".")[2].lower() in WORD_LISTS

    def has(self, ours: str) -> bool:
        """Whether it has a field that usually means this column of ours."""
        return bool(usual_names(ours, self.fields))

    def records(self) -> Iterator[Flat]:
        """Each has its parent's fields too, named like `parent.title`."""
        dialogues = self._dialogues()
        spellings: dict[str, str] = {}
        taken: set[str] = set()
        for record, parent in self.entries:
            cells = flat(record)
            if parent:
                cells |= {f"parent.{name}": cell for name, cell in parent.cells.items()}
            if parent in dialogues:
                cells["dialogue"] = dialogues[parent]
            yield _distinct(cells, spellings, taken)

    def _dialogues(self) -> dict[Parent | None, str]:
        """Each parent is a dialogue, unless it has a speaker or an end, as a paragraph does."""
        parents = list({parent: 0 for _, parent in self.entries if parent})
        if len(parents) < 2 or self.has("dialogue"):
            return {}
        fields = parents[0].cells
        is_spoken = any("speaker" in name.lower() for name in fields)
        if (is_spoken or usual_names("end", fields)) and not self._holds_turns():
            return {}
        for name in (*usual_names("dialogue", fields), "id", "key"):
            ids: dict[Parent | None, str] = {p: p.cells.get(name, "") for p in parents}
            if len(set(ids.values()) - {""}) == len(parents):
                return ids
        return {parent: str(number) for number, parent in enumerate(parents, start=1)}

    def _holds_turns(self) -> bool:
        return self.has("speaker") and not self.holds_single_words


def parse_json(path: Path, text: str) -> Any:
    """The content of a JSON file, or a list with that of each line of a JSONL file."""
    decoder = json.JSONDecoder()
    values = []
    blank = re.compile(r"\s*")
    place = len(text) - len(text.lstrip())
    try:
        while place < len(text):
            value, place = decoder.raw_decode(text, place)
            values.append(value)
            gap = blank.match(text, place)
            place = gap.end() if gap else place
    except json.JSONDecodeError as error:
        rest = text[error.pos :].strip()
        if re.fullmatch(r'"(?:[^"\\\n]|\\.)*+\\?|[\w.\\+-]*', rest) and error.pos:
            raise UserError(
                f"{path} is not valid JSON: it is cut off at line {error.lineno}. Export it again."
            ) from error
        raise UserError(f"{path} is not valid JSON: {error}.") from error
    except (ValueError, RecursionError) as error:
        raise UserError(
            f"{path} is JSON that is nested too deeply, or has a huge number."
        ) from error
    return values[0] if len(values) == 1 and path.suffix.lower() != ".jsonl" else values


def record_lists(
    path: Path, content: Any, is_wanted: Callable[[Collection[str]], bool]
) -> list[RecordList]:
    """Every list of records in `content`. The first is the likeliest to hold the turns.

    Args:
        path: The file, for a refusal.
        content: Its parsed JSON.
        is_wanted: Given a list's column names, says whether the caller asked for that list.
    """
    found: dict[str, RecordList] = {}
    _gather(content, "", None, found, DEEPEST)
    if not found:
        raise UserError(
            f"{path} is JSON, but holds no turns: it has no list of records such as "
            '[{"speaker": "Ann", "text": "Hello."}].'
        )

    def promise(records: RecordList) -> tuple[int, ...]:
        has_text = records.has("text")
        return (
            is_wanted({column_name(name) for name in records.fields}),
            has_text,
            has_text and not records.holds_single_words,
            has_text and records.has("speaker"),
            -records.name.count(".") - bool(records.name) if has_text else 0,
            len(records.entries),
        )

    return sorted(found.values(), key=promise, reverse=True)


def flat(record: Mapping[str, Any], prefix: str = "") -> Flat:
    """A record's values as text. A nested field has a dotted name, such as `author.name`."""
    cells: Flat = {}
    for key, value in record.items():
        name = prefix + _text(key)
        if isinstance(value, dict):
            cells |= flat(value, f"{name}.") if prefix.count(".") < DEEPEST else {}
        elif not isinstance(value, list):
            cells[name] = _text(value)
        elif key.lower() in ALTERNATIVES and value and isinstance(value[0], dict):
            best = {k: v for k, v in value[0].items() if k.lower() not in ALTERNATIVES}
            cells = flat(best, prefix) | cells
        elif key.lower() in ("timestamp", "timestamps") and value:
            cells[f"{name}.from"], cells[f"{name}.to"] = _span(value)
        elif key.lower() in ("text", "content") and _are_pieces(value):
            cells[name] = _joined(value)
        elif not any(isinstance(item, dict | list) for item in value):
            cells[name] = " ".join(map(_text, value))
    return cells


def _gather(
    value: Any, name: str, parent: Parent | None, found: dict[str, RecordList], depth: int
) -> None:
    if not depth:
        return
    if isinstance(value, dict):
        value = _as_list(value) or value
    if isinstance(value, dict):
        _gather_fields(value, name, parent, found, depth)
        return
    for item in value if isinstance(value, list) else ():
        if isinstance(item, list):
            _gather(item, name, Parent({}, parent), found, depth - 1)
        elif isinstance(item, dict):
            if name not in found:
                found[name] = RecordList(name)
            found[name].entries.append((item, parent))
            _gather_fields(item, name, Parent(item, parent), found, depth)


def _gather_fields(
    record: dict[str, Any],
    name: str,
    parent: Parent | None,
    found: dict[str, RecordList],
    depth: int,
) -> None:
    for key, value in record.items():
        if isinstance(value, dict | list) and key.lower() not in ALTERNATIVES:
            _gather(value, f"{name}.{key}".lstrip("."), parent, found, depth - 1)


def _as_list(keyed: dict[str, Any]) -> list[dict[str, Any]]:
    """An object that holds a record, or a list of them, under each id. Empty for any other."""
    values = list(keyed.values())
    are_ids = all(any(map(str.isdigit, key)) for key in keyed)
    if are_ids and all(isinstance(value, dict) for value in values):
        return [{"key": key, **record} for key, record in keyed.items()]
    if not all(
        isinstance(value, list) and value and isinstance(value[0], dict) for value in values
    ):
        return []
    are_alike = len(values) > 1 and all(value[0].keys() == values[0][0].keys() for value in values)
    if are_alike and keyed.keys().isdisjoint(WORD_LISTS):
        return [{"key": key, "turns": records} for key, records in keyed.items()]
    return []


def _span(times: list[Any]) -> tuple[str, str]:
    """From `[start, end]`, or from `[word, start, end]` for each word."""
    if all(isinstance(time, list) and len(time) > 1 for time in times):
        return _text(times[0][-2]), _text(times[-1][-1])
    return _text(times[0]), _text(times[1]) if len(times) > 1 else ""


def _are_pieces(items: list[Any]) -> bool:
    """Whether a message's words come in pieces, as `[{"type": "text", "text": "Hi"}]`."""
    return all(
        isinstance(item, str) or (isinstance(item, dict) and "type" in item) for item in items
    )


def _joined(pieces: list[Any]) -> str:
    texts = (piece if isinstance(piece, str) else piece.get("text") for piece in pieces)
    return re.sub(r" +(?=[ .,!?])", "", " ".join(map(_text, texts))).strip()


def _text(value: Any) -> str:
    if isinstance(value, str):
        # JSON can hold half of a surrogate pair, which no file could be written with.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if value is None or isinstance(value, dict | list) or value != value:  # NaN
        return ""
    return str(value).removesuffix(".0")


def _is_short(cell: str) -> bool:
    return len(cell) <= LONGEST_INHERITED


def _distinct(cells: Flat, spellings: dict[str, str], taken: set[str]) -> Flat:
    """`_id` and `id` would be one column, so the later is renamed. The rest remember how."""
    for name in cells:
        if name not in spellings:
            spellings[name] = f"{name}_{len(spellings)}" if column_name(name) in taken else name
            taken.add(column_name(spellings[name]))
    return {spellings[name]: cell for name, cell in cells.items()}
