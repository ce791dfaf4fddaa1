import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpsfs.study.report.digits import distinct_texts, show_p, show_share
from gpsfs.study.report.layout import ReportTable


def test_near_medians_get_the_digits_that_tell_them_apart():
    medians = [1.0760, 1.0781, 1.0764, 25.04, math.inf]
    table = ReportTable("summary", "", [{"best_median": median} for median in medians])
    assert table.rounded_rows() == [["1.0760"], ["1.0781"], ["1.0764"], ["25"], ["inf"]]
    assert "1.0764" in table.latex()
    pair = ReportTable("comparison", "", [{"first_median": 1.0760, "second_median": 1.0781}])
    assert pair.rounded_rows() == [["1.076", "1.078"]]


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


def test_a_problems_own_figures_are_told_apart_under_their_own_heading():
    rows = [{"mass_median": 1.0760}, {"mass_median": 1.0781}]
    table = ReportTable("summary", "", rows, detail_headings={"mass_median": "mass in kg"})
    assert table.headings() == ["mass in kg"]
    assert table.rounded_rows() == [["1.076"], ["1.078"]]
