"""The figures on a ready model's card: score.py DATA MODEL dev|test SET..."""

import sys
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import sources
from mixes import BRIGHTER_LANGUAGES, alone
from sklearn.metrics import f1_score, recall_score

import hgf
from hgf.compute.runtime import environment
from hgf.conversation.language import with_languages
from hgf.data.turn import Turn

DATA, MODEL, SPLIT = Path(sys.argv[1]), hgf.load(sys.argv[2]), sys.argv[3]


def predicted(table: pd.DataFrame) -> pd.DataFrame:
    """The labelled rows of the split, each with its `emotion`."""
    table = table[table["split"] == SPLIT] if "split" in table else table
    rows = MODEL.predict(transcript=table[["dialogue", "speaker", "text"]])
    table = table.assign(emotion=rows["emotion"].to_numpy())
    return table[table["label"].fillna("") != ""]


def report(name: str, table: pd.DataFrame) -> None:
    truth, given = table["label"], table["emotion"]
    emotions = [label for label in MODEL.labels if label != "neutral"]
    scores = {
        "weighted F1": f1_score(truth, given, average="weighted"),
        "always neutral": f1_score(truth, ["neutral"] * len(truth), average="weighted"),
        "macro F1": f1_score(truth, given, average="macro", labels=sorted(set(truth))),
        "micro F1 without neutral": f1_score(truth, given, average="micro", labels=emotions),
        "anger found": recall_score(truth, given, average="micro", labels=["anger"]),
    }
    print(f"{name}, {len(table)} turns:", *(f"{n} {x:.3f};" for n, x in scores.items()), flush=True)


def maia(in_english: bool) -> None:
    for client in ("pt_br_client_02", "de_client_02"):
        report(client, predicted(sources.maia(DATA, client, in_english)))


def meld() -> None:
    table = sources.meld(DATA)
    rows = predicted(table)
    report("MELD", rows)
    report("MELD, each turn alone", predicted(alone(table)))
    capitals = predicted(table.assign(text=table["text"].str.upper()))
    print(f"MELD in capitals: {(capitals['emotion'] == rows['emotion']).mean():.3f} the same")


def meld_live() -> None:
    table = sources.meld(DATA).query("split == @SPLIT")
    emotions = []
    for _, dialogue in table.groupby("dialogue", sort=False):
        talk = MODEL.live()
        emotions += [talk.add(turn.text, turn.speaker)["emotion"] for turn in dialogue.itertuples()]
    report("MELD, live", table.assign(emotion=emotions))


def precision() -> None:
    """What bf16 changes, on a CPU that has it."""
    is_english = MODEL.name == "ready-english"
    table = sources.meld(DATA) if is_english else sources.m_meld(DATA, "es")
    table = table[table["split"] == SPLIT]
    turns = table[["dialogue", "speaker", "text"]]
    quick = MODEL.predict(transcript=turns)
    with environment({"HGF_BF16": "0"}):
        exact = hgf.load(sys.argv[2]).predict(transcript=turns)
    for name, rows in {"bf16": quick, "fp32": exact}.items():
        print(f"{name}: {f1_score(table['label'], rows['emotion'], average='weighted'):.4f}")
    moved = (quick.filter(like="p_") - exact.filter(like="p_")).abs().max(axis=None)
    same = (quick["emotion"] == exact["emotion"]).mean()
    print(f"{same:.4f} of labels stay, and a probability moves by {moved:.3f} at most")


def languages() -> None:
    """For how many dialogues the language of most turns is found rightly."""
    tables = {code: sources.m_meld(DATA, code) for code in ("es", "el", "fr")}
    for code, table in {"en": sources.meld(DATA), **tables}.items():
        table = table[table["split"] == SPLIT]
        turns = with_languages(
            [Turn(row.text, dialogue=row.dialogue) for row in table.itertuples()]
        )
        found = table.assign(is_right=[turn.language == code for turn in turns])
        right = found.groupby("dialogue")["is_right"].mean() > 0.5
        print(f"Language {code}: {right.sum()} of {len(right)} dialogues")


def m_meld() -> None:
    for language in ("es", "el", "fr"):
        report(f"M-MELD {language}", predicted(sources.m_meld(DATA, language)))


def brighter() -> None:
    for language in BRIGHTER_LANGUAGES[:-1]:  # English has no test split.
        report(f"BRIGHTER {language}", predicted(sources.brighter(DATA, language)))


def probes() -> None:
    rows = predicted(pd.read_csv(sources.OUR_DATA / "probes.csv"))
    print((rows["label"] == rows["emotion"]).groupby(rows["kind"]).agg(["sum", "size"]))


def valence() -> None:
    table = pd.read_csv(DATA / "emobank/emobank.csv.gz").query("split == @SPLIT").dropna()
    rows = MODEL.predict(transcript=table[["id", "text"]].rename(columns={"id": "dialogue"}))
    correlation = rows["valence"].corr(table["V"].reset_index(drop=True))
    print(f"EmoBank, {len(table)} sentences: Pearson's r {correlation:.3f}")


SETS: dict[str, Callable[[], None]] = {
    "maia": lambda: maia(in_english=True),
    "maia-untranslated": lambda: maia(in_english=False),
    "meld": meld,
    "meld-live": meld_live,
    "precision": precision,
    "languages": languages,
    "m-meld": m_meld,
    "brighter": brighter,
    "real-talk": lambda: report("Our real talk", predicted(sources.real_talk(DATA))),
    "probes": probes,
    "valence": valence,
}
for chosen in sys.argv[4:]:
    SETS[chosen]()
