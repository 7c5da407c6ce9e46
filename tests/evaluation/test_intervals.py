from collections import Counter

import numpy as np
import pytest

from hgf.evaluation.intervals import interval, paired_difference
from hgf.evaluation.scores import score_seeds
from tests.evaluation.systems import make_system, make_truth


@pytest.fixture
def random():
    return np.random.default_rng(0)


def pair(random, dialogues, lead=0.0, **options):
    truth = make_truth(random, dialogues)
    ours = make_system(random, truth, skill=0.7 + lead, **options)
    return ours, make_system(random, truth, **options)


@pytest.mark.parametrize(
    ("dialogues", "seed_luck"), [(2, 0.2), (5, 0.2), (10, 0.2), (30, 0.2), (30, 1.0)]
)
def test_equal_models_get_a_verdict_at_most_8_times_in_100(random, dialogues, seed_luck):
    pairs = (pair(random, dialogues, seed_luck=seed_luck) for _ in range(200))
    verdicts = Counter(paired_difference(*found).verdict for found in pairs)
    false = verdicts["better"] + verdicts["worse"]
    print(f"{dialogues} dialogues: {false / 200:.1%}")
    assert false <= 16


def test_a_real_lead_is_shown_and_is_that_of_the_mean_scores(random):
    good, poor = pair(random, 60, lead=1)
    found = paired_difference(good, poor)
    expected = score_seeds(good)["weighted_f1"] - score_seeds(poor)["weighted_f1"]
    assert found.low < found.value == pytest.approx(expected)
    assert (found.verdict, paired_difference(poor, good).verdict) == ("better", "worse")


def test_too_few_dialogues_or_seeds_give_no_verdict(random):
    few = paired_difference(*pair(random, 4, lead=5))
    assert (few.verdict, few.low) == ("too few dialogues", None)
    assert paired_difference(*pair(random, 60, lead=5, seeds=2)).verdict == "too few seeds"
    lopsided = [t.assign(dialogue=t["dialogue"].clip(upper=10)) for t in pair(random, 60, lead=5)]
    assert paired_difference(*lopsided).verdict == "too few dialogues"


def test_seeds_that_share_an_encoder_count_as_one(random):
    tables = pair(random, 60, lead=2, seeds=6)
    by_two, by_three = ([t.assign(finetune_seed=t["seed"] % n) for t in tables] for n in (2, 3))
    assert paired_difference(*by_two).verdict == "too few seeds"
    assert paired_difference(*by_three).verdict == "better"


def test_a_system_does_not_differ_from_itself_in_another_order(random):
    table = make_system(random, make_truth(random, 30))
    same = paired_difference(table, table.sample(frac=1, random_state=0))
    assert (same.value, same.verdict) == (pytest.approx(0), "not shown")
    assert paired_difference(table, table[table["dialogue"] > 0]) is None


def test_one_systems_interval_narrows_with_more_dialogues(random):
    few, many = (
        interval(make_system(random, make_truth(random, n), seed_luck=0)) for n in (10, 250)
    )
    assert few.low < few.value < few.high
    assert few.high - few.low > 3 * (many.high - many.low)
