"""How a saved result names its recording, so that it is found again from wherever it is read."""

import os
from dataclasses import replace
from pathlib import Path

from hgf.results.result import Result


def linked_from(folder: Path, result: Result) -> Result:
    """The result as it is saved in `folder`: `media_folder` leads from there to each `media`."""
    conversation = result.conversation
    recording = conversation.recording
    ways: dict[Path, str] = {}
    turns = []
    for turn in conversation.turns:
        columns = dict(turn.columns)
        start = conversation.folder / columns.get("media_folder", "")
        if recording and not recording.is_temporary:
            if columns.get("audio_clip"):  # Its path and the recording's must start together.
                columns["media"] = _way(start, recording.path)
            else:
                columns["media"] = recording.path.name
                start = recording.path.parent
        if columns.get("media") or columns.get("audio_clip"):
            if start not in ways:
                ways[start] = _way(folder, start)
            columns["media_folder"] = ways[start]
        turns.append(replace(turn, columns=columns))
    return replace(result, conversation=replace(conversation, turns=turns, folder=folder))


def _way(start: Path, target: Path) -> str:
    start = start.resolve()
    target = target.resolve()
    if start.drive != target.drive:  # On Windows, no relative path joins two drives.
        return target.as_posix()
    return Path(os.path.relpath(target, start)).as_posix()
