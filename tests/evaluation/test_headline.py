import re

import numpy as np
import pandas as pd
import pytest

from hgf.evaluation.headline import INTERVAL, caveats_of, describe_adapting, score_with_interval
from hgf.evaluation.scores import score_seeds
from tests.evaluation.systems import make_system, make_truth

TRIALS = 200


@pytest.fixture
def random():
    return np.random.default_rng(0)


def system(random, dialogues, **options):
    return make_system(random, make_truth(random, dialogues), **options)


@pytest.mark.parametrize(
    "options",
    [{"skill": 0.7, "seeds": 3}, {"skill": 4, "seeds": 1, "seed_luck": 0}],
    ids=["middling", "nearly perfect"],
)
def test_the_interval_covers_the_true_score_at_least_9_times_in_10(random, options):
    studies = {n: [system(random, n, **options) for _ in range(TRIALS)] for n in (10, 30, 100)}
    true = score_seeds(pd.concat(studies[100]))["weighted_f1"]  # Of 20,000 dialogues
    for dialogues, tables in studies.items():
        intervals = [score_with_interval(table)[INTERVAL] for table in tables]
        covered = np.mean([low <= true <= high for low, high in intervals])
        print(f"{dialogues} dialogues, true score {true:.3f}: {covered:.1%}")
        assert covered >= 0.9


def test_a_few_right_answers_are_not_certainty(random):
    table = system(random, 6, skill=100)
    low, high = score_with_interval(table)[INTERVAL]
    assert (low < 0.95, high) == (True, 1)


def test_one_conversation_has_an_interval_that_says_what_it_covers(random):
    table = system(random, 30).assign(dialogue=0)
    scores = score_with_interval(table)
    assert scores[INTERVAL][0] < scores["weighted_f1"] < scores[INTERVAL][1]
    assert "these same conversations" in caveats_of(table)[-1]
    assert score_with_interval(table.head(4))[INTERVAL] is None
    assert "too few labels" in caveats_of(table.head(4))[0]


def test_the_number_of_labels_that_would_do_does(random):
    options = {"seeds": 1, "seed_luck": 0}
    sentences = [caveats_of(system(random, 10, **options))[0] for _ in range(20)]
    needed = [int(re.search(r"about ([\d,]+) would", s)[1].replace(",", "")) for s in sentences]
    table = system(random, round(np.median(needed) / 10.5), **options)  # Turns to a dialogue
    low, high = score_with_interval(table)[INTERVAL]
    assert (high - low) / 2 == pytest.approx(0.05, abs=0.015)
    assert caveats_of(system(random, 200, **options)) == []


def test_where_labels_would_not_do_it_asks_for_more_seeds(random):
    [caveat] = caveats_of(system(random, 200, seed_luck=1))
    assert "seeds differ" in caveat
    assert caveats_of(system(random, 200, seed_luck=0)) == []


def test_adapting_is_said_to_help_only_where_the_labels_show_it(random):
    def verdict(dialogues, lead):
        truth = make_truth(random, dialogues)
        after = make_system(random, truth, skill=0.7 + lead)
        return describe_adapting(after, make_system(random, truth, seeds=1))

    assert "cannot tell whether adapting helped" in verdict(3, 0.2)
    assert "Adapting helped" in verdict(100, 2)
    assert "did harm" in verdict(100, -2)
