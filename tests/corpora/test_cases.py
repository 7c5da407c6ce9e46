"""Tables of the kinds that people really bring. Their words and names are invented."""

import json
import shlex
import shutil
from collections import Counter
from pathlib import Path

import pytest

from hgf.corpora.audit import audit
from hgf.corpora.readers.features import read_features
from hgf.corpora.readers.meld import read_meld
from hgf.corpora.readers.table import read_table
from hgf.files.workbook import visible_sheets

CASES = Path(__file__).with_name("cases")


def read(name):
    return read_table(CASES / name).utterances


def messages(path, kind):
    return [f["message"] for f in audit(read_table(path))["findings"] if f["kind"] == kind]


@pytest.mark.parametrize(
    ("name", "options", "counts"),
    [
        ("split-column-named-set.csv", "split=set", {"train": 40, "dev": 10, "test": 10}),
        (
            "utterance-is-text.csv",
            "text=Utterance label=Emotion",
            {"train": 2, "dev": 2, "test": 2},
        ),
        (
            "scenes-as-published.csv",
            "dialogue=Season+Episode+Scene_ID utterance=Utterance_ID text=Utterance label=Emotion",
            {"train": 2, "dev": 0, "test": 0},
        ),
    ],
)
def test_a_refusal_gives_the_options_that_read_the_table(hgf, name, options, counts):
    problem, advice = hgf("audit", "table", CASES / name).splitlines()
    header = (CASES / name).read_text().splitlines()[0]
    assert f"Its columns are {header.replace(',', ', ')}." in problem
    offered = shlex.split(advice[advice.index("--column") :])
    assert offered[1::2] == options.split()
    splits = json.loads(hgf("audit", "table", CASES / name, *offered, "--json"))["splits"]
    assert {name: split["with_text"] for name, split in splits.items()} == counts
    assert {name: sum(split["labels"].values()) for name, split in splits.items()} == counts


def test_scenes_of_two_episodes_are_two_dialogues():
    columns = {"dialogue": ["Season", "Episode", "Scene_ID"], "text": ["Utterance"]}
    corpus = read_table(CASES / "scenes-as-published.csv", None, columns | {"label": ["Emotion"]})
    assert [(u.dialogue, u.id, u.text, u.label) for u in corpus.utterances] == [
        ("1-1-1", "0", "The kettle is broken again.", "mad"),
        ("1-2-1", "0", "Good.", "joyful"),
    ]


def test_sheets_named_for_splits_are_one_corpus():
    rows = read("xlsx-sheet-per-split.xlsx")
    assert Counter(u.split for u in rows) == {"train": 40, "dev": 10, "test": 10}
    assert all(u.dialogue.startswith(u.split) for u in rows)


def test_a_hidden_sheet_is_not_read():
    assert [u.text for u in read("xlsx-hidden-first-sheet.xlsx")] == ["fresh words"]


def test_cells_that_are_only_formatted_are_never_turned_into_text():
    name = "xlsx-formatted-last-column.xlsx"
    assert [sum(len(row) for _, row in grid) for _, grid in visible_sheets(CASES / name, 1001)] == [
        8
    ]
    assert [(u.text, u.label) for u in read(name)] == [("x", "a")]


def test_copies_of_a_dialogue_stay_in_one_split():
    rows = read("duplicate-dialogues.csv")
    assert len({(u.text, u.split) for u in rows}) == len({u.text for u in rows})
    assert Counter(u.split for u in rows) == {"train": 64, "dev": 8, "test": 8}


def test_the_audit_finds_copies_across_given_splits(tmp_path):
    header, *lines = (CASES / "duplicate-dialogues.csv").read_text().splitlines()
    lines = [f"{line},{'test' if line.startswith('copy') else 'train'}" for line in lines]
    (tmp_path / "t.csv").write_text("\n".join([f"{header},split", *lines]))
    found = messages(tmp_path / "t.csv", "duplicate_dialogue")
    assert len(found) == 20
    assert found[0].endswith("dialogue call0.")


def test_three_pairs_of_speakers_take_one_split_each():
    rows = read("three-speaker-pairs.csv")
    assert Counter(split for split, _ in {(u.split, u.speaker) for u in rows}) == {
        "train": 2,
        "dev": 2,
        "test": 2,
    }


def test_a_number_is_one_label_however_it_is_written_and_placeholders_are_named():
    labels = Counter(u.label for u in read("labels-placeholder.csv") if u.split == "train")
    assert labels == {"1": 3, "-1": 1, "n/a": 1, "-": 1, "joy": 1}
    found = messages(CASES / "labels-placeholder.csv", "label_looks_blank")
    assert [message.split()[0] for message in found] == ["'n/a'", "'-'"]


def test_a_dev_set_of_one_class_is_a_finding():
    [message] = messages(CASES / "one-class-dev.csv", "single_label")
    assert message.startswith("Every dev label is 'joy'")


@pytest.mark.parametrize("name", ["dev_sent_emo.csv", "dev_sent_emo_dya.csv"])
def test_dyadic_meld_finds_its_clips_by_their_old_ids(tmp_path, name):
    root = shutil.copytree(CASES / "meld-dyadic", tmp_path / "meld")
    (root / "dev_sent_emo.csv").rename(root / name)
    [row] = read_meld(root).utterances
    assert (row.key, row.audio.path) == ("dev/0/0", "dev/dia3_utt1.wav")


def test_the_papers_own_pickle_is_read_with_genders():
    corpus = read_features(CASES / "authors-layout.pkl")
    assert Counter(u.split for u in corpus.utterances) == {"train": 21, "dev": 3, "test": 6}
    assert [u.gender for u in corpus.utterances[:3]] == ["male", "female", "male"]
    assert {name: v.width for name, v in corpus.features.items()} == {
        "audio": 6,
        "text": 8,
        "visual": 5,
    }
