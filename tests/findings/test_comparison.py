import numpy as np
import pandas as pd
import pytest
from scipy import stats

from hgf.findings.comparison import differences, estimate

# Neutral is most of talk, and some labels are in hardly any recording.
SHARES = np.array([0.7, 0.12, 0.07, 0.05, 0.04, 0.015, 0.005])
PLEASANTNESS = np.array([0, 1, -1, 0, -1, -1, -1])
DESIGNS = {
    "few": (range(4), range(4, 8)),
    "many": (range(30), range(30, 60)),
    "unequal": (range(3), range(3, 33)),
    "paired": (range(10), range(10)),
    "partly paired": (range(10), range(5, 20)),
}


def share_called_different(design, studies, effect=1.0):
    """Each recording has a mood and a length of its own, so its turns are not independent."""
    chance = np.random.default_rng(0)
    first, second = DESIGNS[design]
    called = 0
    for _ in range(studies):
        moods = chance.dirichlet(10 * SHARES, second.stop)
        groups = {}
        for name, recordings, factor in (("a", first, 1.0), ("b", second, effect)):
            own = moods[recordings] * [1, factor, 1, 1, 1, 1, 1]
            lengths = chance.integers(10, 300, len(recordings))
            shares = chance.multinomial(lengths, own / own.sum(1, keepdims=True)) / lengths[:, None]
            groups[name] = pd.DataFrame(np.c_[shares, shares @ PLEASANTNESS], recordings)
        called += any(found.is_clear for found in differences(groups))
    return called / studies


@pytest.mark.parametrize("design", DESIGNS)
def test_equal_groups_are_seldom_called_different_in_any_measure(design):
    share = share_called_different(design, 300)
    print(f"{design}: {share:.1%}")
    assert share <= 0.08


def test_a_real_difference_is_found():
    assert share_called_different("many", 50, effect=5) > 0.8


def test_intervals_and_tests_equal_scipys():
    chance = np.random.default_rng(0)
    first = pd.Series(chance.normal(0, 3, 5))
    second = pd.Series(chance.normal(1, 1, 12), range(5, 17))
    again = first + chance.normal(1, 1, 5)
    alone = estimate(first)
    assert (alone.low, alone.high) == pytest.approx(
        stats.ttest_1samp(first, 0).confidence_interval()
    )
    for other, test in [
        (second, stats.ttest_ind(second, first, equal_var=False)),
        (second * 9, stats.ttest_ind(second * 9, first)),
        (again, stats.ttest_rel(again, first)),
    ]:
        [found] = differences({"a": first.to_frame("x"), "b": other.to_frame("x")})
        assert found.p == pytest.approx(test.pvalue)
        assert (found.estimate.low, found.estimate.high) == pytest.approx(
            test.confidence_interval()
        )


def test_too_few_recordings_or_equal_ones_give_no_interval_and_no_test():
    for values in ([0.1, 0.9], [0.0] * 5):
        assert estimate(pd.Series(values)).low is None
        group = pd.DataFrame({"x": values})
        assert differences({"a": group, "b": (group + 1).set_index(group.index + 9)}) == []
