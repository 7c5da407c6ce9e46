"""A person's work in an earlier result, put back on a new reading of the same conversation."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path

from hgf.compute.progress import collecting_notes
from hgf.conversation.from_transcript import read_transcript
from hgf.conversation.options import ReadOptions
from hgf.data.result_columns import OF_THE_MEDIA
from hgf.data.schema import Clip
from hgf.data.turn import Turn

ALIKE = 0.6  # The share of two texts that must agree, for one to be the other mended
LOOK_AHEAD = 8  # How many new turns are searched for an earlier turn whose words have changed
WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")

Stretch = tuple[Sequence[Turn], Sequence[Turn]]  # Earlier turns, and the new ones in their place


def earlier_turns(path: Path) -> list[Turn]:
    """The turns of the result at `path`. There are none if it is absent, or is no result."""
    if not path.is_file() or b"emotion" not in path.read_bytes():
        return []
    with collecting_notes([]):  # The user did not ask for this file to be read.
        transcript = read_transcript(path, ReadOptions())
    return transcript.turns if transcript.result_rows else []


def is_same_conversation(earlier: Sequence[Turn], turns: Sequence[Turn]) -> bool:
    """Whether most of the earlier wording is there. Single words would be in any conversation."""
    if [turn.text for turn in earlier] == [turn.text for turn in turns]:
        return True
    before = _word_pairs(earlier)
    return 2 * len(before & _word_pairs(turns)) > len(before)


def with_edits(earlier: Sequence[Turn], turns: Sequence[Turn]) -> list[Turn]:
    """The new turns, with the ids, labels, speakers and words that a person gave the earlier ones.

    An edit whose turn cannot be found is left out. Saving then keeps the earlier file.
    """
    if not is_same_conversation(earlier, turns):
        return list(turns)
    edited: list[Turn] = []
    for before, now in _aligned(earlier, turns):
        if before and now and _was_rewritten(before, now):
            edited += [_rewritten(turn, now[0]) for turn in before]
        elif len(before) == len(now) == 1 and _is_alike(before[0], now[0]):
            edited.append(_with_edits_of(before[0], now[0]))
        else:
            edited += now
    return edited


def _word_pairs(turns: Sequence[Turn]) -> set[tuple[str, str]]:
    words = [word for turn in turns for word in _plain(turn.text).split()]
    return set(pairwise(words))


def _plain(text: str) -> str:
    """Without case or punctuation. Each character of a script with no spaces counts as a word."""
    return " ".join(WORD.findall(text.casefold())) or text


def _aligned(earlier: Sequence[Turn], turns: Sequence[Turn]) -> Iterator[Stretch]:
    """Both lists, cut into stretches that correspond. Most hold one turn of each."""

    def keys(some: Sequence[Turn]) -> list[tuple[str, str]]:
        return [(turn.dialogue, _plain(turn.text)) for turn in some]

    matcher = SequenceMatcher(None, keys(earlier), keys(turns), autojunk=False)
    for change, first, last, new_first, new_last in matcher.get_opcodes():
        before = earlier[first:last]
        now = turns[new_first:new_last]
        if change == "equal":
            yield from (([old], [new]) for old, new in zip(before, now, strict=True))
        else:
            yield from _aligned_by_likeness(before, now)


def _aligned_by_likeness(before: Sequence[Turn], now: Sequence[Turn]) -> Iterator[Stretch]:
    unmatched: list[Turn] = []
    at = 0
    for old in before:
        ahead = range(at, min(at + LOOK_AHEAD, len(now)))
        found = next((number for number in ahead if _is_alike(old, now[number])), None)
        if found is None or "text" in old.edited:
            unmatched.append(old)
            continue
        yield unmatched, now[at:found]
        yield [old], [now[found]]
        unmatched = []
        at = found + 1
    yield unmatched, now[at:]


def _is_alike(old: Turn, new: Turn) -> bool:
    words = SequenceMatcher(None, _plain(old.text).split(), _plain(new.text).split())
    return old.dialogue == new.dialogue and words.ratio() >= ALIKE


def _was_rewritten(before: Sequence[Turn], now: Sequence[Turn]) -> bool:
    """Whether a person made `before` out of just these turns, by mending, splitting or joining."""
    if not all("text" in turn.edited for turn in before):
        return False
    if len(now) == 1:
        return True
    # A turn that a mended transcript has added beside them must not vanish.
    kept = {word for turn in before for word in _plain(turn.text).split()}
    for turn in now:
        words = _plain(turn.text).split()
        if sum(word in kept for word in words) < ALIKE * len(words):
            return False
    return True


def _rewritten(old: Turn, new: Turn) -> Turn:
    def cut(clip: Clip | None) -> Clip | None:
        is_cut_by_time = clip and clip.start is not None
        return replace(clip, start=old.start, end=old.end) if clip and is_cut_by_time else clip

    return replace(
        _with_edits_of(old, new),
        id=old.id,
        text=old.text,
        start=old.start,
        end=old.end,
        speaker=old.speaker,
        edited=old.edited,
        audio=cut(new.audio),
        video=cut(new.video),
    )


def _with_edits_of(old: Turn, new: Turn) -> Turn:
    """A table's own cells win, except that a label which was checked beats one that was not."""
    added = {name: cell for name, cell in old.columns.items() if name not in OF_THE_MEDIA}
    new = replace(new, id=new.id or old.id, columns={**new.columns, **added, **new.columns})
    if not new.checked and (old.checked or not new.label):
        new = replace(new, label=old.label, checked=old.checked)
    if "speaker" in old.edited and "speaker" not in new.edited:
        flags = tuple(flag for flag in new.flags if flag != "speaker_estimated")
        new = replace(new, speaker=old.speaker, flags=flags, edited=("speaker", *new.edited))
    return new
