"""Files, Python, the HTTP API and live labels must agree, and a result must survive a new run."""

import csv
import json

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import hgf as package
from hgf.results.result import records
from hgf.service.app import make_app
from tests.inference.conversations import BUNDLE
from tests.service.conftest import serving

SAID = [
    "The ferry leaves at nine.",
    "I love it!",
    "No.",
    "=SUM(A1:A9), he said, “twice”",
    "<b>What?</b> 😀",
    "Das ist wirklich eine unglaubliche Geschichte, finde ich.",
    "no " * 200 + "never",
]
TURN = st.fixed_dictionaries(
    {"speaker": st.sampled_from(["Ann", "ann", "Bo", "Łucja", ""]), "text": st.sampled_from(SAID)}
)
TALKS = st.lists(TURN, min_size=1, max_size=6)
quickly = settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture(scope="module")
def model():
    return package.load(BUNDLE)


def write_table(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.fixture
def client(model):
    with serving(make_app(model, "openai/whisper-tiny")) as client:
        yield client


@quickly
@given(talk=TALKS)
def test_every_way_in_gives_the_same_row(hgf, client, model, tmp_path, talk):
    expected = records(model.predict(transcript=talk))
    table = write_table(tmp_path / "talk.csv", talk)
    from_file = json.loads(hgf("predict", table, "--model", BUNDLE, "--format", "json"))
    over_http = client.post("/api/predict", json={"turns": talk}).json()["rows"]
    for rows in (from_file, over_http):
        assert rows == [pytest.approx(row, abs=1e-5) for row in expected]

    live = model.live()
    added = [live.add(**turn) for turn in talk]
    assert records(pd.DataFrame(added[-1:]))[0] == pytest.approx(expected[-1], abs=1e-5)


@pytest.mark.parametrize("suffix", ["csv", "json"])
@quickly
@given(talk=TALKS, labels=st.lists(st.sampled_from(["", "joy", "my own"]), min_size=6, max_size=6))
def test_predicting_on_a_result_changes_no_column(hgf, tmp_path_factory, suffix, talk, labels):
    folder = tmp_path_factory.mktemp("again")
    rows = [
        turn | {"label": label, "checked": "yes" if label else "", "site": "Oban"}
        for turn, label in zip(talk, labels, strict=False)
    ]
    first, second = folder / f"first.{suffix}", folder / f"second.{suffix}"
    hgf("predict", write_table(folder / "talk.csv", rows), "--model", BUNDLE, "-o", first)
    hgf("predict", first, "--model", BUNDLE, "-o", second)
    assert second.read_bytes() == first.read_bytes()
    again = json.loads(hgf("predict", second, "--model", BUNDLE, "--format", "json"))
    for name in ("text", "label", "checked", "site"):
        assert [row[name] for row in again] == [row[name] for row in rows]
