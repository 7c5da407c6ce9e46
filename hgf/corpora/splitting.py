"""A seeded split for a corpus that comes without one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from hgf.data.schema import Dialogue, Split, Utterance, group_dialogues
from hgf.data.store import digest

HELD_OUT_SHARE = 0.1
MAX_HELD_OUT_SHARE = 0.25


def hold_out(utterances: Sequence[Utterance], splits: Sequence[Split]) -> list[Utterance]:
    """Move about a tenth of the training dialogues to each of `splits`.

    No speaker ends up on both sides where the dialogues allow that.
    """
    dialogues = group_dialogues(u for u in utterances if u.split == "train")
    labelled = [d for d in dialogues if any(u.label for u in d)] or dialogues
    moved = _choose(_sharing_speakers(labelled), splits, MAX_HELD_OUT_SHARE)
    moved = moved or _choose([[dialogue] for dialogue in labelled], splits, max_share=1.0)
    return [
        replace(u, split=moved.get(u.dialogue, "train")) if u.split == "train" else u
        for u in utterances
    ]


def _choose(
    groups: list[list[Dialogue]], splits: Sequence[Split], max_share: float
) -> Mapping[str, Split]:
    """The split of each dialogue that leaves train; empty if the groups are too few or large."""
    # Ordered by a hash of the id, so that adding a dialogue moves few others.
    waiting = sorted(groups, key=lambda group: min(digest(d[0].dialogue) for d in group))
    total = sum(map(len, groups))
    moved: dict[str, Split] = {}
    for split in splits:
        taken = 0
        for group in list(waiting):
            fits = taken + len(group) <= max_share * total and len(waiting) > 1
            if fits and taken < HELD_OUT_SHARE * total:
                moved |= {dialogue[0].dialogue: split for dialogue in group}
                taken += len(group)
                waiting.remove(group)
        if taken < HELD_OUT_SHARE * total / 2:
            return {}
    return moved


def _sharing_speakers(dialogues: list[Dialogue]) -> list[list[Dialogue]]:
    """Groups of dialogues, no two of which have a speaker in common."""
    leader: dict[str, str] = {}

    def find(speaker: str) -> str:
        while leader.setdefault(speaker, speaker) != speaker:
            leader[speaker] = leader[leader[speaker]]
            speaker = leader[speaker]
        return speaker

    for dialogue in dialogues:
        first, *others = (utterance.speaker.casefold() for utterance in dialogue)
        for other in others:
            leader[find(other)] = find(first)
    groups: dict[str, list[Dialogue]] = {}
    for dialogue in dialogues:
        groups.setdefault(find(dialogue[0].speaker.casefold()), []).append(dialogue)
    return list(groups.values())
