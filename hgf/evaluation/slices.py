"""Scores on parts of a split, which show where a model goes wrong."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from hgf.data.schema import GENDERS, Utterance, group_dialogues
from hgf.evaluation.intervals import interval
from hgf.evaluation.scores import score_seeds

MOST_SPEAKERS = 100
CHANGES = ("Stays as in their last turn", "Shifts", "Their first turn")
WORDS = {3: "1 to 3 words", 7: "4 to 7 words", 15: "8 to 15 words", 1e9: "16 words or more"}
SECONDS = {1.5: "Up to 1.5 s", 3: "1.5 to 3 s", 6: "3 to 6 s", 1e9: "Over 6 s"}
Id = tuple[str, str]  # Dialogue and utterance


def aliases_of(utterances: Sequence[Utterance]) -> dict[str, str]:
    """By each name in lower case: a number to show in its place. Speaker 1 has the most labels."""
    counts = Counter(u.speaker.casefold() for u in utterances if u.speaker and u.label)
    return {name: f"Speaker {n}" for n, (name, _) in enumerate(counts.most_common(), start=1)}


def score_slices(
    table: pd.DataFrame, utterances: Sequence[Utterance], labels: Sequence[str]
) -> dict[str, list[dict[str, Any]]]:
    """Both are of one split. A way of cutting it that leaves a single part says nothing."""
    by_id = {(u.dialogue, u.id): u for u in utterances}
    aliases = dict(list(aliases_of(utterances).items())[:MOST_SPEAKERS])
    lengths = WORDS if any(u.text for u in utterances) else SECONDS
    cuts: dict[str, tuple[Mapping[Id, str | None], Sequence[str]]] = {
        "change": (_changes(utterances), CHANGES),
        "length": ({i: _length(u, lengths) for i, u in by_id.items()}, [*lengths.values()]),
        "gender": ({i: u.gender for i, u in by_id.items()}, GENDERS),
        "speaker": (
            {i: aliases.get(u.speaker.casefold()) for i, u in by_id.items()},
            [*aliases.values()],
        ),
    }
    ids = list(zip(table["dialogue"].tolist(), table["utterance"].tolist(), strict=True))
    table = table.assign(speaker=[by_id[i].speaker.casefold() if i in by_id else "" for i in ids])
    found = {}
    for cut, (part_of, order) in cuts.items():
        parts = dict(list(table.groupby(pd.Series(map(part_of.get, ids), table.index, object))))
        if len(parts) > 1:
            found[cut] = [_row(name, parts[name], labels) for name in order if name in parts]
    return found


def _row(name: str, rows: pd.DataFrame, labels: Sequence[str]) -> dict[str, Any]:
    bounds = interval(rows)
    return {
        "name": name,
        **score_seeds(rows, labels=labels),
        "low": bounds.low,
        "high": bounds.high,
        "speakers": rows["speaker"].nunique(),
    }


def _changes(utterances: Sequence[Utterance]) -> dict[Id, str]:
    stays, shifts, first = CHANGES
    found = {}
    for dialogue in group_dialogues(utterances):
        last: dict[str, str | None] = {}
        for u in dialogue:
            speaker = u.speaker.casefold()
            if speaker not in last:
                found[u.dialogue, u.id] = first
            elif last[speaker]:
                found[u.dialogue, u.id] = stays if last[speaker] == u.label else shifts
            last[speaker] = u.label
    return found


def _length(utterance: Utterance, bins: Mapping[float, str]) -> str | None:
    clip = utterance.audio or utterance.video
    seconds = clip.end - (clip.start or 0) if clip and clip.end else 0
    length = len(utterance.text.split()) if bins is WORDS else seconds
    return next((name for most, name in bins.items() if 0 < length <= most), None)
