from math import log10

import pytest

from hgf.errors import UserError
from hgf.studies.file import Search
from hgf.studies.search import Trial, best_of, search

SETTINGS = {
    "train.lr": {"low": 1e-5, "high": 1.0, "log": True},
    "graphs.window": {"low": 0, "high": 4},
    "corpus.modalities": [["text"], ["audio", "text"]],
}


def run(drawn):
    """The best rate is 0.001, and over 0.1 training fails."""
    return [
        Trial(values, 1 - abs(log10(values["train.lr"]) + 3) / 3, 0.5)
        if values["train.lr"] < 0.1
        else Trial(values, fault="The loss is not a number.")
        for values in drawn.values()
    ]


def test_a_search_closes_in_past_failures_and_retraces_its_steps():
    trials = search(Search(settings=SETTINGS, trials=24), run)
    assert any(trial.fault for trial in trials)
    assert 5e-4 < best_of(trials)["train.lr"] < 2e-3
    assert {type(trial.values["graphs.window"]) for trial in trials} == {int}
    assert search(Search(settings=SETTINGS, trials=14), run) == trials[:14]


def test_a_tie_goes_to_the_lower_loss():
    assert best_of([Trial({"a": n}, 1.0, loss) for n, loss in enumerate([3, 1, 2])]) == {"a": 1}


def test_a_search_in_which_nothing_trains_stops_early():
    with pytest.raises(UserError, match=r"Every trial failed.*not a number"):
        search(Search(settings={"train.lr": [1]}, trials=1000), run)
