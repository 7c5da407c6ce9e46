"""The mistakes that a model is surest of. They hold words and names."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from hgf.data.schema import Utterance, group_dialogues

MOST, BEFORE, AFTER = 50, 3, 1


def surest_mistakes(table: pd.DataFrame, utterances: Sequence[Utterance]) -> list[dict[str, Any]]:
    """Both are of one split. A mistake that every seed makes ranks above one seed's."""
    wrong = table[table["label"] != table["predicted"]]
    if "confidence" not in wrong:
        wrong = wrong.assign(confidence=1.0)
    same = wrong.groupby(["dialogue", "utterance", "label", "predicted"], sort=False)
    ranked = same["confidence"].agg(total="sum", confidence="mean", seeds="size").reset_index()
    ranked = ranked.sort_values("total", ascending=False, kind="stable").drop(columns="total")
    ranked = ranked.drop_duplicates(["dialogue", "utterance"]).head(MOST)
    places = {
        (u.dialogue, u.id): (dialogue, place)
        for dialogue in group_dialogues(utterances)
        for place, u in enumerate(dialogue)
    }
    found = []
    for row in ranked.to_dict("records"):
        dialogue, place = places.get((row["dialogue"], row["utterance"]), ([], 0))
        turns = [
            {"utterance": u.id, "speaker": u.speaker, "text": u.text, "label": u.label}
            for u in dialogue[max(0, place - BEFORE) : place + AFTER + 1]
        ]
        found.append(
            row | {"turns": turns} | ({} if "confidence" in table else {"confidence": None})
        )
    return found
