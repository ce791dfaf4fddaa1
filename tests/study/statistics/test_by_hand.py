"""The statistics of made-up runs, among them the worked example of docs/studies.md."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpsfs.gp.objectives import Objective
from gpsfs.study.statistics.effort import computational_effort
from gpsfs.study.statistics.history import quartile_curves
from gpsfs.study.statistics.quartiles import quartiles
from gpsfs.study.statistics.significance import holm_corrected
from gpsfs.study.statistics.summary import summarise
from tests.study.made_up import compared, level, made_up_run

A = level(made_up_run(9), made_up_run(19), made_up_run(39), made_up_run(fitness=0.3))
B = level(
    made_up_run(29), made_up_run(fitness=0.2), made_up_run(fitness=0.5), made_up_run(fitness=0.9)
)


def test_the_summary_in_the_docs():
    columns = ["best_median", "best_q1", "best_q3", "success_rate", "success_low", "success_high"]
    expected_rows = [
        (A, [0, 0, 0.075, 0.75, 0.3, 0.95], 14_000),
        (B, [0.35, 0.15, 0.6, 0.25, 0.05, 0.7], 51_000),
    ]
    for runs, figures, effort in expected_rows:
        row = summarise(runs.group)
        assert [row[column] for column in columns] == pytest.approx(figures, abs=0.005)
        assert row["effort"] == effort


def test_the_comparison_in_the_docs():
    comparison = compared({"A": A, "B": B})
    (test,) = comparison.tests
    assert comparison.moment == ("generation", 50)
    assert [sample.median for sample in comparison.samples.values()] == pytest.approx([0, 0.35])
    assert (test.first, test.second, test.u, test.a12) == ("A", "B", 3, 13 / 16)
    assert (test.p, test.p_holm) == (pytest.approx(14 / 70), 0.2)
    assert holm_corrected([0.01, 0.03, 0.04]) == [0.03, 0.06, 0.06]


@pytest.mark.parametrize(("levels", "tests"), [(12, 66), (13, 12)])
def test_many_levels_are_tested_against_the_first_alone(levels, tests):
    assert len(compared({str(number): A for number in range(levels)}).tests) == tests


def test_a_raised_fitness_is_ranked_from_the_top_and_invalid_runs_last():
    gain = [Objective("gain", maximize=True)]
    high = level(*(made_up_run(fitness=value, objectives=gain) for value in (5, -1, -np.inf)))
    low = level(*(made_up_run(fitness=value, objectives=gain) for value in (-2, -3)))
    comparison = compared({"high": high, "low": low})
    assert comparison.tests[0].a12 == pytest.approx(4 / 6)
    assert [sample.median for sample in comparison.samples.values()] == [-1, -2.5]
    assert summarise(high.group)["best_q1"] == -np.inf


def test_hypervolumes_are_tested_only_where_they_mean_the_same():
    def fronts(volumes, second="size", point=None):
        objectives = [Objective("error"), Objective(second)]
        options = {"objectives": objectives, "reference_point": point}
        return level(*(made_up_run(hypervolume=volume, **options) for volume in volumes))

    levels = {
        "a": fronts([3, 4]),
        "b": fronts([1, 3.5]),
        "other point": fronts([9, 9], point=[1, 50]),
        "other objective": fronts([9, 9], second="cost"),
        "none": A,
    }
    (test,) = compared(levels, "hypervolume").tests
    assert (test.first, test.second, test.a12) == ("a", "b", 3 / 4)


def test_a_count_is_not_carried_past_the_end_of_its_run():
    def counted(solved_in):
        history = made_up_run(solved_in)
        generations = history.columns["generation"]
        history.columns["count"] = np.where(generations % 10 == 0, 100 - generations, np.nan)
        return history.where_counted("count")

    # The run that ends in generation 20 was counted there, and so keeps its last count.
    histories = [counted(solved_in) for solved_in in (3, 7, 20, 35, 45, None)]
    times, curve = quartile_curves(histories, "count", "generation")
    assert times.tolist() == [0, 10, 20, 30, 40]
    assert curve.median.tolist() == [100, 90, 80, 70, 60]


def test_effort_by_hand():
    """0.22^3 is above 0.01, and 0.22^4 below."""
    assert computational_effort([24] * 78 + [None] * 22, 500) == 500 * 25 * 4


@given(st.lists(st.none() | st.integers(0, 12), min_size=1, max_size=30))
def test_effort_against_its_definition(solved_in):
    efforts = []
    for generation in range(13):
        failing = np.mean([each is None or each > generation for each in solved_in])
        enough_runs = [runs for runs in range(1, 200) if failing**runs <= 0.01 + 1e-12]
        if enough_runs:
            efforts.append(7 * (generation + 1) * min(enough_runs))
    assert computational_effort(solved_in, population_size=7) == min(efforts, default=None)


def test_quartiles_with_invalid_runs():
    assert quartiles(np.array([1, 2, 3, 4, np.inf])) == (2, 3, 4)
    assert quartiles(np.array([1, np.inf])) == (np.inf, np.inf, np.inf)
