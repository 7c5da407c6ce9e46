"""What reading gives, and labelling takes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from hgf.conversation.recording import Recording
from hgf.data.turn import Turn


@dataclass(frozen=True)
class Conversation:
    """The turns of one input, in its order. A table may hold several dialogues.

    Args:
        turns: Each has an id, and the clips that hold its sound and picture, if any do.
        name: The input's file name less its suffix. Empty for turns that came from no file.
        recording: The recording that was given for all the turns, if one was.
        folder: Where the relative paths in a table's cells start.
    """

    turns: list[Turn]
    name: str = ""
    recording: Recording | None = None
    folder: Path = field(default_factory=Path)

    def media_files(self) -> set[Path]:
        """Every media file that it reads or names, so that no result is written over one."""
        files = set()
        for turn in self.turns:
            files |= {Path(clip.path) for clip in (turn.audio, turn.video) if clip}
            if named := turn.columns.get("media"):
                files.add(self.folder / turn.columns.get("media_folder", "") / named)
        return files


def with_ids(turns: Sequence[Turn]) -> list[Turn]:
    """Number the turns that have no id, from 0 in each dialogue, passing over ids in use."""
    taken = {(turn.recording, turn.dialogue, turn.id) for turn in turns}
    numbers: dict[tuple[str, str], Iterator[int]] = defaultdict(count)
    numbered = []
    for turn in turns:
        dialogue = turn.recording, turn.dialogue
        while not turn.id:
            number = str(next(numbers[dialogue]))
            if (*dialogue, number) not in taken:
                turn = replace(turn, id=number)
        numbered.append(turn)
    return numbered
