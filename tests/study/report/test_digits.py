import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpsfs.study.report.digits import (
    distinct_texts,
    show_numbers,
    show_p,
    show_share,
    with_last_zeros,
)
from gpsfs.study.report.layout import Column


def test_near_medians_get_the_digits_that_tell_them_apart():
    medians = [1.0760, 1.0781, 1.0764, 25.04, math.inf]
    assert show_numbers(medians) == ["1.0760", "1.0781", "1.0764", "25", "inf"]
    assert show_numbers(medians[:2]) == ["1.076", "1.078"]


def test_rounding_errors_ask_for_no_digits():
    assert set(distinct_texts([0.1 + 0.2, 0.3]).values()) == {"0.3"}


@given(st.sets(st.integers(107_400, 107_600) | st.integers(-5, 10**7)), st.integers(-20, 20))
def test_texts_keep_the_order_of_their_values(numbers, exponent):
    values = sorted(float(f"{number}e{exponent}") for number in numbers)
    texts = distinct_texts(values)
    readings = [float(texts[value]) for value in values]
    assert readings == sorted(set(readings))
    assert readings == pytest.approx(values, rel=0.0051, abs=0)


def test_no_number_is_rounded_onto_a_threshold():
    ps = [0.0499, 0.0501, 0.049996, 0.05002, 0.05, 0.123456]
    assert list(map(show_p, ps)) == ["0.0499", "0.0501", "0.049996", "0.05002", "0.05", "0.123"]
    shares = [0, 0.004, 0.5, 0.996, 1]
    assert list(map(show_share, shares)) == ["0%", "0.4%", "50%", "99.6%", "100%"]


def test_large_and_small_numbers_are_easy_to_read():
    assert show_numbers([1234.0, 2.5e9, 1e-5]) == ["1,230", "2.5e9", "1e-5"]
    texts = ["0.7", "25", "120", "-0.05", "1e-5", "0", "inf", "1,230"]
    padded = ["0.700", "25.0", "120", "-0.0500", "1.00e-5", "0", "inf", "1,230"]
    assert [with_last_zeros(text) for text in texts] == padded


def test_latex_has_true_minus_signs_and_powers_of_ten():
    cells = Column("", ["[-1.5, 2e-5]", "1,230", "inf", "5%"]).latex_cells()
    assert cells == [r"{[}$-1.5$, $2{\times}10^{-5}$]", "1,230", r"$\infty$", r"5\%"]
