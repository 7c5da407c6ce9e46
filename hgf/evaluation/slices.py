"""Scores on parts of a split, which show where a model goes wrong."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from hgf.data.schema import GENDERS, Utterance, group_dialogues
from hgf.evaluation.intervals import interval
from hgf.evaluation.scores import first_seed, score_seeds

MOST_SPEAKERS = 100
STAYS = "Stays as in their last turn"
SHIFTS = "Shifts"
FIRST_TURN = "Their first turn"
WORDS = {3: "1 to 3 words", 7: "4 to 7 words", 15: "8 to 15 words", 1e9: "16 words or more"}
SECONDS = {1.5: "Up to 1.5 s", 3: "1.5 to 3 s", 6: "3 to 6 s", 1e9: "Over 6 s"}
Id = tuple[str, str]  # Dialogue and utterance


def ids_of(table: pd.DataFrame) -> list[Id]:
    """The dialogue and utterance of each row."""
    return list(zip(table["dialogue"].tolist(), table["utterance"].tolist(), strict=True))


def labelled_as(table: pd.DataFrame, utterances: Sequence[Utterance]) -> list[Utterance]:
    """The utterances of the table's split, with the labels that it scored.

    Those may have been mapped, or kept apart from the corpus until now.
    """
    truth = first_seed(table)
    split = truth["split"].iloc[0]
    labels = dict(zip(ids_of(truth), truth["label"].tolist(), strict=True))
    return [
        replace(u, label=labels.get((u.dialogue, u.id))) for u in utterances if u.split == split
    ]


def aliases_of(utterances: Sequence[Utterance]) -> dict[str, str]:
    """What to show for each speaker, by their name in lower case. Speaker 1 has most labels."""
    counts = Counter(u.speaker.casefold() for u in utterances if u.speaker and u.label)
    return {name: f"Speaker {n}" for n, (name, _) in enumerate(counts.most_common(), start=1)}


def emotion_changes(utterances: Sequence[Utterance]) -> dict[Id, str]:
    """Whether each turn's label is that of its speaker's last turn, where that one has a label."""
    changes = {}
    for dialogue in group_dialogues(utterances):
        last: dict[str, str | None] = {}
        for u in dialogue:
            speaker = u.speaker.casefold()
            if speaker not in last:
                changes[u.dialogue, u.id] = FIRST_TURN
            elif last[speaker]:
                changes[u.dialogue, u.id] = STAYS if last[speaker] == u.label else SHIFTS
            last[speaker] = u.label
    return changes


def score_slices(
    table: pd.DataFrame, utterances: Sequence[Utterance], labels: Sequence[str]
) -> dict[str, list[dict[str, Any]]]:
    """For each way of cutting one split, a row for each part. A cut into one part is left out."""
    by_id = {(u.dialogue, u.id): u for u in utterances}
    speakers = {key: u.speaker.casefold() for key, u in by_id.items()}
    aliases = dict(list(aliases_of(utterances).items())[:MOST_SPEAKERS])
    lengths = WORDS if any(u.text for u in utterances) else SECONDS
    # The part that each utterance is in, and the parts' order
    cuts: dict[str, tuple[Mapping[Id, str | None], Sequence[str]]] = {
        "change": (emotion_changes(utterances), (STAYS, SHIFTS, FIRST_TURN)),
        "length": ({key: _length(u, lengths) for key, u in by_id.items()}, [*lengths.values()]),
        "gender": ({key: u.gender for key, u in by_id.items()}, GENDERS),
        "speaker": ({key: aliases.get(n) for key, n in speakers.items()}, [*aliases.values()]),
    }
    ids = ids_of(table)
    table = table.assign(speaker=[speakers.get(key, "") for key in ids])
    slices = {}
    for cut, (part_of, order) in cuts.items():
        part_names = pd.Series([part_of.get(key) for key in ids], table.index, object)
        parts = dict(list(table.groupby(part_names)))
        if len(parts) > 1:
            slices[cut] = [_row(name, parts[name], labels) for name in order if name in parts]
    return slices


def _row(name: str, rows: pd.DataFrame, labels: Sequence[str]) -> dict[str, Any]:
    bounds = interval(rows)
    return {
        "name": name,
        **score_seeds(rows, labels=labels),
        "low": bounds.low,
        "high": bounds.high,
        "speakers": rows["speaker"].nunique(),
    }


def _length(utterance: Utterance, bins: Mapping[float, str]) -> str | None:
    clip = utterance.audio or utterance.video
    seconds = clip.end - (clip.start or 0) if clip and clip.end else 0
    length = len(utterance.text.split()) if bins is WORDS else seconds
    return next((name for most, name in bins.items() if 0 < length <= most), None)
