"""Each corpus that the ready models learn from or are scored on, as a table in hgf's seven labels.

Every function takes the folder of data, and gives the columns in `COLUMNS`.
"""

import gzip
import json
import re
from pathlib import Path

import pandas as pd

import hgf

COLUMNS = ["split", "dialogue", "speaker", "text", "label"]
OUR_DATA = Path(__file__).with_name("data")

# A label that is missing from one of these maps could be more than one of ours, and is left out.
GOEMOTIONS = {
    "anger": "anger annoyance",
    "disgust": "disgust",
    "fear": "fear nervousness",
    "joy": "joy amusement excitement love pride relief",
    "neutral": "neutral approval caring confusion curiosity gratitude realization",
    "sadness": "sadness disappointment grief",
    "surprise": "surprise",
}
EDOS = {
    "anger": "Angry Annoyed Furious",
    "disgust": "Disgusted",
    "fear": "Afraid Anxious Terrified",
    "joy": "Excited Joyful Proud",
    "neutral": "Acknowledging Agreeing Neutral Prepared Questioning Suggesting",
    "sadness": "Devastated Disappointed Lonely Sad",
    "surprise": "Surprised",
}
CPED = {
    "anger": "anger",
    "disgust": "disgust",
    "fear": "fear worried",
    "joy": "happy",
    "neutral": "neutral",
    "sadness": "sadness depress",
    "surprise": "astonished",
}
MAIA = {
    "anger": "anger frustration",
    "fear": "anxiety",
    "joy": "happiness",
    "neutral": "neutral",
    "sadness": "disappointment",
}


def meld(data: Path) -> pd.DataFrame:
    return hgf.read_corpus("meld", data / "meld")[COLUMNS].reset_index(drop=True)


def m_meld(data: Path, language: str) -> pd.DataFrame:
    table = _read(data / "m-meld/turns.csv.gz")
    table = table[table["language"] == language]
    return table.assign(dialogue=language + table["dialogue"])[COLUMNS]


def written(language: str) -> pd.DataFrame:
    table = _read(OUR_DATA / f"written/{language}.csv")
    return table.assign(dialogue=f"{language}-" + table["dialogue"])[COLUMNS]


def support() -> pd.DataFrame:
    return _read(OUR_DATA / "support.csv")[COLUMNS]


def real_talk(data: Path) -> pd.DataFrame:
    """Our labels, joined to the words of the meetings and task dialogues that they are for."""
    meetings = _read(data / "meetings/turns.csv.gz").assign(source="meetings")
    meetings["turn"] = meetings.groupby("dialogue").cumcount().astype(str)
    tasks = _read(data / "task-talk/turns.csv.gz").rename(columns={"split": "source"})
    key = ["source", "dialogue", "turn"]
    words = pd.concat([meetings, tasks])[[*key, "speaker", "text"]]
    table = _read(OUR_DATA / "real-talk-labels.csv").merge(words, on=key, validate="1:1")
    return table.assign(dialogue="window-" + table["window"])[COLUMNS]


def goemotions(data: Path) -> pd.DataFrame:
    """The comments whose labels, of the original 28, all mean the same one of ours."""
    names = (data / "goemotions-28/labels.txt").read_text().split()
    ours = _inverted(GOEMOTIONS)
    rows = []
    for split in ("train", "dev", "test"):
        table = _read(data / f"goemotions-28/{split}.tsv.gz", sep="\t", header=None)
        for text, numbers, comment in table.to_numpy():
            labels = {ours.get(names[int(number)]) for number in numbers.split(",")}
            if len(labels) == 1 and None not in labels:
                rows.append((split, comment, "A", text, labels.pop()))
    return pd.DataFrame(rows, columns=COLUMNS)


def edos(data: Path) -> pd.DataFrame:
    """Each snippet's last line, which is the one that was labelled."""
    table = _read(data / "edos/mturk_labels.csv.gz")
    lines = table["Dialog"].str.strip().str.rpartition("\n")[2]
    found = {
        "split": "train",
        "dialogue": table["Count"],
        "speaker": "A",
        "text": lines.map(lambda line: re.sub(r" ([,.!?;:]|'\w)", r"\1", line)),
        "label": table["Agreed emotion (2/3 vote)"].map(_inverted(EDOS)),
    }
    return pd.DataFrame(found).dropna()


def brighter(data: Path, language: str) -> pd.DataFrame:
    """The texts with at most one emotion. One with none is neutral."""
    rows = []
    for path in sorted(data.glob(f"brighter/*/{language}.csv.gz")):
        for row in _read(path).to_dict("records"):
            labels = [name for name in GOEMOTIONS if row.get(name) == "1"] or ["neutral"]
            if len(labels) == 1:
                rows.append((path.parent.name, row["id"], "A", row["text"], labels[0]))
    return pd.DataFrame(rows, columns=COLUMNS)


def cped(data: Path) -> pd.DataFrame:
    """Its dev split is trained on, since its training split is not at hand."""
    table = _read(data / "cped/turns.csv.gz")
    table = table[table["split"] == "valid"]
    return table.assign(split="train", label=table["label"].map(_inverted(CPED)))[COLUMNS]


def maia(data: Path, client: str, in_english: bool) -> pd.DataFrame:
    """A row for each sentence. Every other dialogue is dev, and the rest are test."""
    names = (data / "maia/labels.txt").read_text().split()
    ours = _inverted(MAIA)
    dialogues = json.loads(gzip.decompress((data / f"maia/{client}_a.json.gz").read_bytes()))
    rows = []
    for number, dialogue in enumerate(dialogues):
        split = "test" if number % 2 else "dev"
        for turn in dialogue["turns"]:
            # The customer wrote in their own language, and the agent in English.
            is_translation = (turn["floor"] == "inbound") == in_english
            sentences = turn["text_mt" if is_translation else "text_src"]
            for text, emotion in zip(sentences, turn["Emotion"], strict=True):
                rows.append((split, str(number), turn["floor"], text, ours.get(names[emotion])))
    return pd.DataFrame(rows, columns=COLUMNS)


def _read(path: Path, **options: object) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False, **options)


def _inverted(theirs_by_ours: dict[str, str]) -> dict[str, str]:
    return {name: ours for ours, names in theirs_by_ours.items() for name in names.split()}
