"""`hgf evaluate`."""

import json

import pandas as pd
import pytest
from sklearn.metrics import f1_score

from tests.inference.conversations import BUNDLE, FORMAT_1, TABLE

THEIRS = ["happy", "angry", "neutral", "sadness", "bored", "happy"]


@pytest.fixture
def evaluate(hgf, tmp_path):
    table = pd.read_csv(TABLE).assign(dialogue="ferry", label=THEIRS)
    table.drop(columns="split", errors="ignore").assign(media=FORMAT_1 / "ferry.mp4").to_csv(
        tmp_path / "a.csv", index=False
    )
    return lambda *options: hgf("evaluate", "table", "a.csv", "--model", BUNDLE, *options)


def test_labels_are_mapped_or_left_out_and_a_table_with_no_splits_is_scored_whole(
    evaluate, tmp_path
):
    maps = ["--map", "Happy=joy", "--map", "angry=anger", "--map", "bored="]
    scores = json.loads(evaluate(*maps, "--json", "-o", "report.html"))
    predicted = pd.read_csv(FORMAT_1 / "expected.csv")["emotion"].drop(4)
    expected = f1_score(
        ["joy", "anger", "neutral", "sadness", "joy"], predicted, average="weighted"
    )
    assert (scores["utterances"], scores["weighted_f1"]) == (5, pytest.approx(expected))
    low, high = scores["weighted_f1_interval"]
    assert low <= expected < high
    assert f"{expected:.3f}" in (tmp_path / "report.html").read_text()


def test_the_page_and_the_terminal_say_what_was_scored_and_how(evaluate, tmp_path):
    printed = evaluate("--map", "happy=joy", "--map", "bored=", "--live", "-o", "report.html")
    for words in (
        "95% interval",
        "too few labels to tell",
        "scored live",
        "“happy” was scored as “joy”: 2 utterances",
        "“bored” was left out: 1 utterance.",
        "never answers angry",
    ):
        assert words in printed
        assert words in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--map happy", "no '='"),
        ("--map glad=joy", "The corpus has no label 'glad'"),
        ("--map happy=glee", "The model has no label 'glee'"),
        ("--map neutral= --map sadness=", "Try --map angry=anger --map happy=joy"),
        ("--split val", "no split 'val'"),
        ("-o a.csv", "ends in .html"),
    ],
)
def test_a_mistake_ends_in_a_message(evaluate, options, message):
    assert message in evaluate(*options.split())
