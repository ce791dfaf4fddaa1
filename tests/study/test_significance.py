import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from gpsfs.study.report.digits import show_p, show_share, told_apart
from gpsfs.study.report.tables import Sheet
from gpsfs.study.significance import p_value
from gpsfs.study.statistics import holm


def p(first, second):
    return p_value(np.array(first), np.array(second))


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
    assert holm([np.nextafter(0.025, 0), 0.5])[0] == 0.05


def test_near_medians_get_the_digits_that_tell_them_apart():
    medians = [1.0760, 1.0781, 1.0764, 25.04, math.inf]
    sheet = Sheet("summary", "", [{"best_median": median} for median in medians])
    assert sheet.shown()[1:] == [["1.0760"], ["1.0781"], ["1.0764"], ["25"], ["inf"]]
    assert "1.0764" in sheet.latex()
    pair = Sheet("comparison", "", [{"first_median": 1.0760, "second_median": 1.0781}])
    assert pair.shown()[1] == ["1.076", "1.078"]


def test_rounding_errors_ask_for_no_digits():
    assert set(told_apart([0.1 + 0.2, 0.3]).values()) == {"0.3"}


@given(st.sets(st.integers(107_400, 107_600) | st.integers(-5, 10**7)), st.integers(-20, 20))
def test_texts_keep_the_order_of_their_values(numbers, exponent):
    values = sorted(float(f"{number}e{exponent}") for number in numbers)
    texts = told_apart(values)
    readings = [float(texts[value]) for value in values]
    assert readings == sorted(set(readings))
    assert readings == pytest.approx(values, rel=0.0051, abs=0)


def test_no_number_is_rounded_onto_a_threshold():
    ps = [0.0499, 0.0501, 0.049996, 0.05002, 0.05, 0.123456]
    assert list(map(show_p, ps)) == ["0.0499", "0.0501", "0.049996", "0.05002", "0.05", "0.123"]
    shares = [0, 0.004, 0.5, 0.996, 1]
    assert list(map(show_share, shares)) == ["0%", "0.4%", "50%", "99.6%", "100%"]
