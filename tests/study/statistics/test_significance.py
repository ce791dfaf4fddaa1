import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from gpsfs.study.statistics.significance import holm_corrected, mann_whitney_p


def p(first, second):
    return mann_whitney_p(np.array(first), np.array(second))


def test_three_tied_runs_against_three_are_not_significant():
    assert p([1, 1, 1], [2, 2, 2]) == pytest.approx(0.1)
    assert p([1, 1, 1], [1, 1]) == 1


SAMPLES = st.lists(st.integers(0, 6), min_size=2, max_size=6)


@given(SAMPLES, SAMPLES)
def test_small_samples_get_scipys_p_over_every_split(first, second):
    expected = stats.mannwhitneyu(first, second, method=stats.PermutationMethod(np.inf)).pvalue
    assert p(first, second) == pytest.approx(expected)


def test_a_single_run_can_be_compared():
    assert p([1], [2, 2, 3]) == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("runs", "first", "second"), [(30, 4, 0), (30, 18, 10), (200, 5, 0), (200, 90, 70)]
)
def test_two_outcomes_give_fishers_p_however_many_runs(runs, first, second):
    expected = 2 * stats.hypergeom.sf(first - 1, 2 * runs, first + second, runs)
    samples = [[1] * count + [0] * (runs - count) for count in (first, second)]
    assert p(*samples) == pytest.approx(expected, abs=0.01)
    assert p(samples[1], samples[0][::-1]) == p(*samples)


def test_a_small_p_is_not_floored_by_the_resamples():
    assert p(range(30), range(30, 60)) == pytest.approx(2 / math.comb(60, 30), rel=1e-9, abs=0)
    assert 2 / math.comb(60, 30) <= p([1] * 30, [2] * 30) < 1e-13
    assert 0 < p(range(200), range(150, 350)) < 1e-50


def test_nor_is_it_far_too_small_where_nearly_all_runs_tie():
    expected = 2 / math.comb(103, 3)
    assert p([1, 1, 1], [0] * 100) == pytest.approx(expected)


def test_a_p_of_just_the_threshold_is_not_below_it():
    assert holm_corrected([np.nextafter(0.025, 0), 0.5])[0] == 0.05


def test_holm_by_hand():
    assert holm_corrected([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm_corrected([0.9, 0.6]) == [1, 1]
