"""Check and tidy what a reader's `utterances` yields, as a table's cells are checked."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from hgf.data.schema import Clip, Utterance
from hgf.errors import UserError
from hgf.files.cells import (
    parse_box,
    parse_channel,
    parse_gender,
    parse_label,
    parse_name,
    parse_path,
    parse_split,
    parse_time,
    value_text,
)
from hgf.files.text import clean_text, trimmed

Value = TypeVar("Value")


def checked(utterances: Iterable[Any], folder: Path, reader: str) -> list[Utterance]:
    """The utterances with every field tidied. Clips start at `folder`; errors name `reader`."""
    given = list(utterances)
    if not given:
        raise UserError(f"{reader} found no utterance in {folder}. Check corpus.root.")
    tidy = []
    for number, utterance in enumerate(given, start=1):
        try:
            tidy.append(_utterance(utterance, folder))
        except ValueError as error:
            raise UserError(f"{reader}, utterance {number}: {error}") from error
    if len({bool(value_text(utterance.split)) for utterance in given}) > 1:
        raise UserError(f"{reader} gives some utterances a split and some none. Give all, or none.")
    return tidy


def _utterance(given: Any, folder: Path) -> Utterance:
    if not isinstance(given, Utterance):
        raise ValueError(f"it is a {type(given).__name__}. Yield hgf.Utterance objects.")
    dialogue = _field(given, "dialogue", parse_name)
    name = _field(given, "id", parse_name)
    if not (dialogue and name):
        raise ValueError(f"{'id' if dialogue else 'dialogue'} is empty. Give every utterance one.")
    flags = [given.flags] if isinstance(given.flags, str) else given.flags
    return replace(
        given,
        split=_field(given, "split", parse_split) or "train",
        dialogue=dialogue,
        id=name,
        speaker=_field(given, "speaker", parse_name) or "",
        text=_field(given, "text", clean_text) or "",
        label=_field(given, "label", parse_label),
        gender=_field(given, "gender", parse_gender),
        audio=_clip(given.audio, "audio", folder),
        video=_clip(given.video, "video", folder),
        group=_field(given, "group", parse_label) or "",
        flags=tuple(map(str, flags or ())),
    )


def _clip(given: Any, name: str, folder: Path) -> Clip | None:
    if isinstance(given, str | Path):
        given = Clip(str(given)) if given else None
    if given is None:
        return None
    if not isinstance(given, Clip):
        raise ValueError(f"{name} is a {type(given).__name__}. Give a path, or an hgf.Clip.")
    if not (path := _field(given, "path", parse_path)):
        raise ValueError(f"{name} has no path. Give one, or None for no clip.")
    start = _field(given, "start", parse_time)
    end = _field(given, "end", parse_time)
    if start is not None and end is not None and end < start:
        raise ValueError(f"{name} ends ({end:g}) before it starts ({start:g}).")
    # Relative, so that a corpus is the same wherever it lies.
    inside = Path(path).is_relative_to(folder)
    return replace(
        given,
        path=Path(path).relative_to(folder).as_posix() if inside else path,
        start=start,
        end=end,
        channel=_field(given, "channel", parse_channel),
        region=_field(given, "region", parse_box, several=True),
        face=_field(given, "face", parse_box, several=True),
    )


def _field(
    owner: Any, name: str, parser: Callable[[str], Value | None], several: bool = False
) -> Value | None:
    """The attribute `name`, parsed; or None if it is None, NaN or empty."""
    value = getattr(owner, name)
    if isinstance(value, bytes | list | tuple | set | dict) and not several:
        raise ValueError(f"{name} is a {type(value).__name__}. Give text or one number.")
    text = trimmed(value_text(value))
    try:
        return parser(text) if text else None
    except ValueError as error:
        raise ValueError(f"{name} is '{text[:60]}'. {error}") from error
