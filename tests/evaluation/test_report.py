"""Error analysis and the report, from a table of predictions alone."""

import json
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

from hgf.data.schema import Utterance
from hgf.errors import UserError
from hgf.evaluation.analysis import analyse
from hgf.evaluation.headline import INTERVAL
from hgf.reporting.report import render_report, write_report
from hgf.reporting.sharing import without_folders

# Speaker, label, prediction and its probability
TURNS = [
    ("Zelda", "joy", "joy", 0.9),
    ("Quentin", "neutral", "neutral", 0.8),
    ("Zelda", "joy", "joy", 0.7),
    ("Quentin", "anger", "neutral", 0.6),
    ("ZELDA", "neutral", "joy", 0.95),
    ("Quentin", None, "joy", 0.99),
]
GENDERS = {"zelda": "female", "quentin": "male"}


@pytest.fixture(scope="module")
def result():
    utterances, rows = [], []
    for dialogue in (f"Zelda-call-{n}" for n in range(6)):
        for turn, (speaker, label, said, chance) in enumerate(TURNS):
            text, gender = "=<b>secret " * (1 + turn), GENDERS[speaker.lower()]
            utterances.append(
                Utterance("test", dialogue, str(turn), speaker, text, None, gender, group=speaker)
            )
            chances = {f"p_{n}": chance if n == said else 1 - chance for n in ("joy", "neutral")}
            ids = {"split": "test", "dialogue": dialogue, "utterance": turn}
            rows.append(ids | {"label": label, "predicted": said} | chances)
    return analyse(pd.DataFrame(rows), utterances)


def test_one_split_is_scored_with_no_training_labels(result):
    assert result.metrics["test"]["accuracy"] == pytest.approx(0.6)
    assert result.metrics["test"]["micro_f1_without_neutral"] == pytest.approx(2 / 3)
    assert (result.metrics["majority"]["label"], result.details["majority_of"]) == ("joy", "test")
    assert result.details["never_predicted"] == ["anger"]
    with pytest.raises(UserError, match="nothing to score"):
        analyse(result.predictions.assign(label=None))


def test_scores_by_change_length_gender_and_speaker(result):
    found = {
        row["name"]: (round(row["accuracy"], 2), row["utterances"])
        for rows in result.details["slices"].values()
        for row in rows
    }
    assert found == {
        "Stays as in their last turn": (1, 6),
        "Shifts": (0, 12),
        "Their first turn": (1, 12),
        "1 to 3 words": (1, 18),
        "4 to 7 words": (0, 12),
        "female": (0.67, 18),
        "male": (0.5, 12),
        "Speaker 1": (0.67, 18),
        "Speaker 2": (0.5, 12),
    }


def test_a_slice_has_an_interval(result):
    for row in result.details["slices"]["gender"]:
        assert row["low"] < row["weighted_f1"] < row["high"]


def test_the_headline_has_its_interval_and_not_the_spread_of_seeds(result):
    twice = pd.concat([result.predictions.assign(seed=seed, p_fear=0.0) for seed in (0, 1)])
    found = analyse(twice)
    page = render_report({"evaluate": found.summary()}, {})
    lead = page.split('class="lead"')[1].split("</p>")[0]
    assert "95% interval {:.3f} to {:.3f}".format(*found.metrics["test"][INTERVAL]) in lead
    assert "±" not in lead
    assert "too few labels to tell" in page
    assert "<th>fear</th>" + "<td>\N{EN DASH}</td>" * 3 in page


def test_a_summary_from_before_intervals_still_makes_a_report(tmp_path):
    summary = json.loads(Path(__file__).with_name("released-summary.json").read_text())
    private = {"split": "test", "mistakes": [], "speakers": {}}
    write_report(tmp_path, {"evaluate": summary}, {}, private)
    score = summary["metrics"]["test"]["weighted_f1"]
    assert f"<strong>{score:.3f}</strong>, against" in (tmp_path / "report.html").read_text()


def test_a_mistake_that_every_seed_makes_comes_before_a_surer_one():
    rows = [("0", seed, "anger", 0.3) for seed in range(3)]
    rows += [("1", 0, "anger", 0.99), ("1", 1, "anger", 0.99), ("1", 2, "joy", 0.99)]
    table = pd.DataFrame(rows, columns=["utterance", "seed", "predicted", "p_anger"])
    mistakes = analyse(table.assign(split="test", dialogue="a", label="joy")).private["mistakes"]
    assert [mistake["seeds"] for mistake in mistakes] == [3, 2]


def test_a_phone_gives_a_mistakes_words_the_whole_width(result, browser, tmp_path):
    write_report(tmp_path, {"evaluate": result.summary()}, {}, result.private)
    page = browser.new_page(viewport={"width": 390, "height": 800})
    for name in ("report.html", "private/mistakes.html"):
        page.goto((tmp_path / name).as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator(".turn .words").first.bounding_box()["width"] > 300


def test_words_names_and_folders_stay_out_of_all_but_the_private_folder(result, tmp_path):
    finding = {"kind": "shared_speakers", "utterance": "test/Zelda-call-0/0", "message": "Zelda"}
    counts = Counter({"labels": {"joy": 12}})
    stages = {
        "evaluate": result.summary(),
        "prepare": {
            "settings": {"root": "/home/Zelda/my data/calls", "parts": [{"root": "~/Zelda/a"}]},
            "audit": {"splits": {"test": counts}, "published": [], "findings": [finding]},
        },
        "graphs": {"flags": {"test/Zelda-call-0/1": ["no_face"]}},
        "finetune": {"settings": {"model": "../Zelda/encoder"}, "history": []},
    }
    write_report(tmp_path, stages, {"name": "calls", "made_up": True}, result.private)
    page = (tmp_path / "report.html").read_text()
    shared = [page, json.dumps(result.summary()), *(f.read_text() for f in tmp_path.glob("t*/*"))]
    assert not any(word in text.lower() for text in shared for word in (*GENDERS, "secret"))
    assert all(words in page for words in ("shared_speakers", "no_face", "…/calls", "is made up"))
    assert (tmp_path / "figures/confusion.pdf").read_bytes().startswith(b"%PDF")

    private = (tmp_path / "private/mistakes.html").read_text()
    assert ("words and names" in private, "&lt;b&gt;secret" in private) == (True, True)
    surest = pd.read_csv(tmp_path / "private/mistakes.csv").iloc[0]
    assert (surest["utterance"], surest["confidence"], surest["text"][:2]) == (4, 0.95, "'=")
    assert [turn.split(":")[0] for turn in surest["before"].split(" | ")] == [
        "Quentin",
        "Zelda",
        "Quentin",
    ]
    assert pd.read_csv(tmp_path / "private/speakers.csv")["name"].tolist() == ["Zelda", "Quentin"]


def test_a_page_leaves_out_what_says_nothing(result):
    bare = analyse(result.predictions[["split", "dialogue", "utterance", "label", "predicted"]])
    page = render_report({"evaluate": bare.summary()}, {}, model="/home/Zelda/bundle")
    assert "Never predicted on test:</strong> anger" in page
    for absent in ("Training", "head alone", "Confidence", "goes wrong", "made up", "Zelda"):
        assert absent not in page


def test_an_adapted_model_that_kept_its_start_shows_before_and_after(result):
    run = {"seed": 0, "epoch": 0, "history": [], "temperature": 1, "hardware": "CPU"}
    run |= {"model": {"name": "hgf-milag"}, "settings": {"precision": "fp32"}}
    before = {"name": "ready", "test": {"weighted_f1": 0.123}}
    page = render_report({"evaluate": result.summary() | {"runs": [run], "before": before}}, {})
    assert ("0.123 before adapting" in page, "The start" in page) == (True, True)


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("C:\\Users\\Jo Bloggs\\calls.csv", "…/calls.csv"),
        ("/home/jo/calls/", "…/calls/"),
        ("corpus.root=/home/jo/calls", "corpus.root=…/calls"),
        ("FacebookAI/roberta-large", "FacebookAI/roberta-large"),
        ("plugins/mine.py", "plugins/mine.py"),
        ("joy / anger", "joy / anger"),
    ],
)
def test_a_path_outside_the_workspace_keeps_only_its_name(given, shown):
    assert without_folders({"key": [given]}) == {"key": [shown]}
