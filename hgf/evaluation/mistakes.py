"""The mistakes that a model is surest of. They hold words and names."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from hgf.data.schema import Utterance, group_dialogues

MOST_MISTAKES = 50
TURNS_BEFORE = 3
TURNS_AFTER = 1


def surest_mistakes(table: pd.DataFrame, utterances: Sequence[Utterance]) -> list[dict[str, Any]]:
    """One split's mistakes among their neighbours: by how many seeds make each, then how surely."""
    wrong = table[table["label"] != table["predicted"]]
    has_confidence = "confidence" in wrong
    if not has_confidence:
        wrong = wrong.assign(confidence=1.0)
    same = wrong.groupby(["dialogue", "utterance", "label", "predicted"], sort=False)
    ranked = same["confidence"].agg(confidence="mean", seeds="size").reset_index()
    ranked = ranked.sort_values(["seeds", "confidence"], ascending=False, kind="stable")
    ranked = ranked.drop_duplicates(["dialogue", "utterance"]).head(MOST_MISTAKES)
    if not has_confidence:
        ranked["confidence"] = None

    places = {}
    for dialogue in group_dialogues(utterances):
        for place, utterance in enumerate(dialogue):
            places[utterance.dialogue, utterance.id] = (dialogue, place)
    mistakes = []
    for row in ranked.to_dict("records"):
        dialogue, place = places.get((row["dialogue"], row["utterance"]), ([], 0))
        turns = [
            {"utterance": u.id, "speaker": u.speaker, "text": u.text, "label": u.label}
            for u in dialogue[max(0, place - TURNS_BEFORE) : place + TURNS_AFTER + 1]
        ]
        mistakes.append(row | {"turns": turns})
    return mistakes
