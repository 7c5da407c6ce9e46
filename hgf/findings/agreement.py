"""How far people's labels for the same turns agree. A model's labels never count."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any

from hgf.compute.progress import note
from hgf.conversation.from_transcript import read_transcript
from hgf.conversation.options import ReadOptions
from hgf.data.excerpts import is_unsure_excerpt, source_dialogue
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.files.cells import parse_label
from hgf.findings.recordings import read_files

Key = tuple[str, str, str]  # A turn's recording, dialogue and id


@dataclass(frozen=True)
class Shared:
    """A turn that two people or more have labelled. `labels` is by person."""

    key: Key
    turn: Turn
    labels: dict[str, str]


def agreement(people: Sequence[Path]) -> dict[str, Any]:
    """The figures that `hgf agree --json` prints.

    Args:
        people: For each person, a file of their labels or a folder of such files.
    """
    if len(people) < 2 or len({path.resolve() for path in people}) < len(people):
        raise UserError("Give two different files or more, one for each person.")
    names = [str(path) for path in people]
    shared = _shared_turns(dict(zip(names, _labelled_turns(people), strict=True)))
    pairs = []
    for first, second in combinations(names, 2):
        both = [turn.labels for turn in shared if first in turn.labels and second in turn.labels]
        kappa = cohens_kappa([(labels[first], labels[second]) for labels in both])
        pairs.append({"first": first, "second": second, "turns": len(both), "kappa": kappa})
    kappas = [pair["kappa"] for pair in pairs if isinstance(pair["kappa"], float)]
    disputed = [turn for turn in shared if len(set(turn.labels.values())) > 1]
    is_unsure = any(is_unsure_excerpt(turn.turn.dialogue) for turn in shared)
    if is_unsure:
        note("These turns were drawn where the model is unsure. People agree more on most turns.")
    return {
        "turns": len(shared),
        "agreed": 1 - len(disputed) / len(shared),
        "kappa": fmean(kappas) if kappas else None,
        "alpha": krippendorffs_alpha([list(turn.labels.values()) for turn in shared]),
        "unsure_sample": is_unsure,
        "pairs": pairs,
        "disagreements": [_described(turn) for turn in disputed],
    }


def cohens_kappa(pairs: Sequence[tuple[str, str]]) -> float | None:
    """For two people's labels of each turn. None if chance alone would make them all agree."""
    firsts = Counter(first for first, _ in pairs)
    seconds = Counter(second for _, second in pairs)
    by_chance = len(pairs) ** 2 - sum(count * seconds[label] for label, count in firsts.items())
    if by_chance == 0:
        return None
    return 1 - len(pairs) * sum(first != second for first, second in pairs) / by_chance


def krippendorffs_alpha(turns: Sequence[Sequence[str]]) -> float | None:
    """For the two or more labels of each turn, which have no order. None if all are the same."""
    every_label = [label for labels in turns for label in labels]
    by_chance = _unlike_pairs(every_label) / (len(every_label) - 1)
    if by_chance == 0:
        return None
    return 1 - sum(_unlike_pairs(labels) / (len(labels) - 1) for labels in turns) / by_chance


def _unlike_pairs(labels: Sequence[str]) -> int:
    return len(labels) ** 2 - sum(count**2 for count in Counter(labels).values())


def _labelled_turns(people: Sequence[Path]) -> list[dict[Key, Turn]]:
    files = [read_files([path], _read_turns) for path in people]
    # People save one recording under names of their own, such as call-ann and call-bo.
    is_one_recording = not any(path.is_dir() for path in people) and not any(
        turn.recording for [(_, _, turns)] in files for turn in turns
    )
    found = []
    for person, own_files in zip(people, files, strict=True):
        labelled: dict[Key, Turn] = {}
        for name, path, turns in own_files:
            for turn in turns:
                if not turn.trusted_label:
                    continue
                if not turn.id:
                    raise UserError(
                        f"{path} has no id for '{turn.text[:40]}'. Turns are matched by the "
                        "`utterance` column, so give each the same number in everyone's file."
                    )
                recording = turn.recording or ("" if is_one_recording else name)
                number = turn.id.removesuffix(".0")  # As pandas and SPSS may save it
                key = recording, source_dialogue(recording, turn.dialogue), number
                if key in labelled and not _is_repeat(labelled[key], turn):
                    raise UserError(
                        f"{path} labels {_place(key)} a second time, differently. Keep one."
                    )
                labelled[key] = turn
        if not labelled:
            raise UserError(
                f"{person} holds no label of a person's. Those are in the `label` column, on rows "
                "where `checked` is not no."
            )
        found.append(labelled)
    return found


def _read_turns(path: Path) -> list[Turn]:
    turns = read_transcript(path, ReadOptions()).turns
    # Without the model's columns, a result is read as a user's table, which has no `recording`.
    return [
        replace(turn, recording=turn.recording or turn.columns.get("input_recording", ""))
        for turn in turns
    ]


def _is_repeat(first: Turn, second: Turn) -> bool:
    return _is_same_turn(first, second) and _label(first) == _label(second)


def _shared_turns(people: dict[str, dict[Key, Turn]]) -> list[Shared]:
    shared = []
    unlike = []
    alone = 0
    for key in {key: 0 for turns in people.values() for key in turns}:
        turns = {person: own[key] for person, own in people.items() if key in own}
        first, *others = turns.values()
        if not others:
            alone += 1
        elif all(_is_same_turn(first, other) for other in others):
            shared.append(Shared(key, first, {who: _label(turn) for who, turn in turns.items()}))
        else:
            unlike.append(key)
    if len(unlike) > len(shared):
        raise UserError(
            f"These files are not of the same turns: {_place(unlike[0])} has other words in each, "
            f"as do {len(unlike) - 1:,} more. Everyone must label a copy of the same file."
        )
    if not shared:
        places = " and ".join(_place(next(iter(own))) for own in list(people.values())[:2])
        raise UserError(
            "No turn has labels from two people. Turns are matched by recording, dialogue and "
            f"utterance, and the files begin with {places}."
        )
    if unlike:
        note(
            f"Turns left out since their words differ: {len(unlike):,}, first {_place(unlike[0])}."
        )
    if alone:
        note(f"Turns left out since only one person labelled them: {alone:,}.")
    return shared


def _is_same_turn(first: Turn, second: Turn) -> bool:
    """Equal ids are not enough, since every conversation counts its turns from 0."""
    if first.text.casefold().split() == second.text.casefold().split():
        return True
    is_mended = "text" in (*first.edited, *second.edited)
    is_timed = first.start is not None
    return is_mended and is_timed and (first.start, first.end) == (second.start, second.end)


def _label(turn: Turn) -> str:
    return parse_label(turn.trusted_label)


def _place(key: Key) -> str:
    recording, dialogue, number = key
    return " of ".join(filter(None, (f"turn {number}", dialogue, recording)))


def _described(shared: Shared) -> dict[str, Any]:
    recording, dialogue, number = shared.key
    return {
        "recording": recording,
        "dialogue": dialogue,
        "utterance": number,
        "speaker": shared.turn.speaker,
        "text": shared.turn.text,
        "labels": shared.labels,
    }
