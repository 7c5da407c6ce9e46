"""Before a result is replaced, keep a copy if it holds a person's work that the new one lacks."""

from collections.abc import Sequence
from pathlib import Path

from hgf.compute.progress import note
from hgf.conversation.earlier_edits import earlier_turns, is_same_conversation
from hgf.data.result_columns import OF_THE_MEDIA
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.files.backups import keep_backup


def back_up_lost_work(path: Path, turns: Sequence[Turn]) -> None:
    """`turns` are about to replace the result at `path`. The copy is named like `call.csv.old1`."""
    try:
        reason = _what_would_be_lost(earlier_turns(path), turns)
    except UserError:
        reason = "it cannot be read, so any edits in it were not carried over"
    if reason:
        backup = keep_backup(path)
        note(f"The earlier {path.name} is kept as {backup.name}: {reason}.")


def _what_would_be_lost(earlier: Sequence[Turn], turns: Sequence[Turn]) -> str:
    """In words; empty if nothing would be."""
    is_same = is_same_conversation(earlier, turns)
    by_id = {(turn.recording, turn.dialogue, turn.id): turn for turn in turns if is_same}
    unplaced = 0
    changed = 0
    for old in earlier:
        new = by_id.get((old.recording, old.dialogue, old.id))
        if old.trusted_label and (new is None or new.label != old.label):
            unplaced += 1
        elif new is None or _differs(old, new):
            # A name or a word that was changed in a spreadsheet bears no mark.
            unplaced += bool(old.edited)
            changed += is_same
    if unplaced:
        return f"a person's work on {unplaced} of its turns could not be placed"
    if changed:
        return f"{changed} of its turns have other words, speakers or cells"
    return ""


def _differs(old: Turn, new: Turn) -> bool:
    cells = {name: cell for name, cell in old.columns.items() if cell and name not in OF_THE_MEDIA}
    said_the_same = (old.speaker, old.text.split()) == (new.speaker, new.text.split())
    return not (said_the_same and cells.items() <= new.columns.items())
