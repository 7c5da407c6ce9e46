"""Write the tables that a ready model learns from: mixes.py DATA english|multilingual OUT.

OUT gets a folder of tables for each pass of tuning the encoder, and one for training the graphs on
top of it. Each table is one part of an hgf mix, and its name says whose data it holds.
"""

import random
import re
import sys
import zlib
from pathlib import Path

import pandas as pd
import sources

NAMES = (
    "Aaliyah", "Ahmed", "Aiko", "Amara", "Anders", "Andre", "Ben", "Carlos", "Chen", "Chloe",
    "Darnell", "Dmitri", "Elena", "Emeka", "Faith", "Fatima", "Grace", "Hannah", "Hassan", "Hope",
    "Imani", "Ingrid", "Jack", "Kofi", "Lakisha", "Lars", "Latoya", "Leila", "Luis", "Malik",
    "Maria", "Mei", "Mohammed", "Nadia", "Olga", "Omar", "Rahul", "Rosa", "Sanjay", "Sofia",
    "Tariq", "Tom", "Tyrone", "Wei", "Yusuf", "Zoe",
)  # fmt: skip
MELD_NAMES = re.compile(r"\b(Chandler|Joey|Monica|Phoebe|Pheebs|Rachel|Rach|Ross|Mon)\b")
HAS_EMOJI = r"[\u2600-\u27bf\U0001f300-\U0001faff]|[:;]-?[()DP](?!\w)"
M_MELD_LANGUAGES = ("es", "el")  # French is left out, to show how an unseen language fares.
BRIGHTER_LANGUAGES = ("deu", "esp", "ptbr", "rus", "ukr", "hin", "chn", "ron", "swe", "eng")
WRITTEN_LANGUAGES = sorted(path.stem for path in (sources.OUR_DATA / "written").glob("*.csv"))
DEV_ROWS = 150  # Of each part but the first
EMOJI_ROWS = 200  # At least, for each label
GRAPH_SHARE = 0.12  # Of the training dialogues. The graphs have few weights to learn.

Parts = dict[str, pd.DataFrame]


def english(data: Path) -> Parts:
    meld = sources.meld(data)
    conversations = [
        renamed(repeated(meld, 4)),
        alone(sample(renamed(meld), dev=500)),
        repeated(sources.real_talk(data), 2),
        repeated(sources.written("en"), 4),
    ]
    return {
        "meld+real-talk+written": pd.concat(conversations),
        "goemotions": comments(data, each_label=3000),
        "edos": sources.edos(data),
    }


def english_again(data: Path) -> Parts:
    """Emoji and terse complaints, among enough of the rest that it is not forgotten."""
    meld = renamed(sources.meld(data))
    conversations = [
        sample(meld, train=6000),
        alone(sample(meld, train=2000, dev=200)),
        sample(sources.real_talk(data), train=1000),
        sources.written("en"),
        repeated(sources.support(), 5),
        with_emoji(data),
    ]
    return {
        "meld+real-talk+written": pd.concat(conversations),
        "goemotions": comments(data, each_label=150),
    }


def multilingual(data: Path) -> Parts:
    conversations = [
        sample(renamed(sources.meld(data)), dev=300),
        *(sample(renamed(sources.m_meld(data, code)), dev=600) for code in M_MELD_LANGUAGES),
        sources.real_talk(data),
        *(repeated(sources.written(code), 3) for code in WRITTEN_LANGUAGES),
    ]
    texts = [sources.brighter(data, code) for code in BRIGHTER_LANGUAGES]
    return {
        "meld+m-meld+real-talk+written": pd.concat(conversations),
        "goemotions": comments(data, each_label=1300),
        "edos": sources.edos(data),
        "brighter": pd.concat(sample(table, train=1600, dev=60) for table in texts),
        "cped": sample(sources.cped(data), train=3000),
    }


def multilingual_again(data: Path) -> Parts:
    """As `english_again`, with most room for the dialogues that are not in English."""
    translated = [renamed(sources.m_meld(data, code)) for code in M_MELD_LANGUAGES]
    conversations = [
        *(sample(table, train=7000, dev=500) for table in translated),
        *(repeated(sources.written(code), 1 if code == "en" else 3) for code in WRITTEN_LANGUAGES),
        repeated(sources.support(), 2),
        sample(with_emoji(data), train=1200),
    ]
    texts = [sources.brighter(data, code) for code in BRIGHTER_LANGUAGES]
    return {
        "meld+m-meld+real-talk+written": pd.concat(conversations),
        "brighter": pd.concat(sample(table, train=250, dev=20) for table in texts),
    }


def comments(data: Path, each_label: int) -> pd.DataFrame:
    """GoEmotions with its labels evened out, taking first the comments that hold an emoji."""
    table = sources.goemotions(data).sample(frac=1, random_state=0)
    table = table.iloc[(~table["text"].str.contains(HAS_EMOJI)).argsort(kind="stable")]
    most = table["label"].map(lambda label: each_label * (3 if label == "neutral" else 1))
    return sample(table[table.groupby(["split", "label"]).cumcount() < most], dev=DEV_ROWS)


def with_emoji(data: Path) -> pd.DataFrame:
    """Neutral lines that an emoji gives its label, and pairs of emoji with no words."""
    plain = sources.real_talk(data).query("split == 'train' and label == 'neutral'")["text"]
    lines = plain[plain.str.len().between(8, 35)].str.rstrip(" .").tolist()
    probes = set(pd.read_csv(sources.OUR_DATA / "probes.csv")["text"])
    draw = random.Random(0)
    rows = []
    for label, group in pd.read_csv(sources.OUR_DATA / "emoji.csv").groupby("label"):
        signs = group["emoji"].tolist()
        for number in range(max(EMOJI_ROWS, 14 * len(signs))):
            sign = signs[number % len(signs)]
            text = draw.choice([f"{draw.choice(lines)} {sign}", sign + draw.choice(signs)])
            split = "dev" if draw.random() < 0.05 else "train"
            if text not in probes:
                rows.append((split, f"emoji-{len(rows)}", "A", text, label))
    return pd.DataFrame(rows, columns=sources.COLUMNS)


def renamed(table: pd.DataFrame) -> pd.DataFrame:
    """The show's characters get other names in each training dialogue, so that none counts."""

    def rename(row: pd.Series) -> str:
        def other(name: re.Match[str]) -> str:
            return random.Random(row["dialogue"] + name[0][:3]).choice(NAMES)

        return MELD_NAMES.sub(other, row["text"]) if row["split"] == "train" else row["text"]

    return table.assign(text=table.apply(rename, axis=1))


def alone(table: pd.DataFrame) -> pd.DataFrame:
    """Each turn as a dialogue of its own."""
    return table.assign(dialogue=[f"alone-{number}" for number in range(len(table))])


def repeated(table: pd.DataFrame, times: int) -> pd.DataFrame:
    train = table[table["split"] == "train"]
    copies = [train.assign(dialogue=train["dialogue"] + "+" * copy) for copy in range(1, times)]
    return pd.concat([table, *copies])


def sample(table: pd.DataFrame, **most: float) -> pd.DataFrame:
    """About so many rows of each named split, in whole dialogues that a hash picks."""
    draw = table["dialogue"].map(lambda name: zlib.crc32(name.encode()) / 2**32)
    shares = {split: rows / max(1, (table["split"] == split).sum()) for split, rows in most.items()}
    return table[draw < table["split"].map(lambda split: shares.get(split, 1))]


def write(parts: Parts, folder: Path, train_share: float) -> None:
    """Only a token of each test split goes in, since the models are scored on them apart."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, (name, table) in enumerate(parts.items()):
        table = table[table["text"].str.strip() != ""]
        # The prefix makes this draw independent of those that picked the rows.
        table = table.assign(dialogue="mix " + table["dialogue"])
        table = sample(table, train=train_share * (table["split"] == "train").sum(), test=50)
        table.to_csv(folder / f"{number}-{name}.csv", index=False)


if __name__ == "__main__":
    data = Path(sys.argv[1])
    first, again = {
        "english": (english, english_again),
        "multilingual": (multilingual, multilingual_again),
    }[sys.argv[2]]
    out = Path(sys.argv[3])
    parts = first(data)
    write(parts, out / "encoder", train_share=1)
    write(again(data), out / "again", train_share=1)
    talk = next(iter(parts))
    parts[talk] = pd.concat([parts[talk], sources.support(), with_emoji(data)])
    write(parts, out / "graphs", train_share=GRAPH_SHARE)
