"""The statistics of made-up runs, among them the worked example of docs/studies.md."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpsfs.study.groups import RunGroup
from gpsfs.study.records import RunRecord, RunStatus
from gpsfs.study.statistics.comparison import ComparedLevels, LevelRuns, compare_levels
from gpsfs.study.statistics.effort import computational_effort
from gpsfs.study.statistics.history import RunHistory
from gpsfs.study.statistics.quartiles import quartiles
from gpsfs.study.statistics.significance import holm_corrected
from gpsfs.study.statistics.summary import summarise


def made_up_run(solved_in=None, error=0.0):
    """A run of 100 individuals. Its error is 1 until its last generation, which is 50 if unsolved."""
    solved = solved_in is not None
    generations = np.arange((solved_in if solved else 50) + 1)
    errors = np.ones(len(generations))
    errors[-1] = error
    result = SimpleNamespace(
        problem="made up",
        measure="standard",
        solved=solved,
        solved_generation=solved_in,
        stop_reason="solved" if solved else "max_generations",
        best=SimpleNamespace(standardized=error),
        individuals=100,
        evaluations=100 * len(generations),
        seconds=1.0,
        details={},
    )
    record = RunRecord(Path(), 1, RunStatus.FINISHED, result=result)
    return RunHistory(record, {"generation": generations, "best_of_run": errors})


def level(*histories):
    group = RunGroup({}, "", [history.record for history in histories])
    return LevelRuns(group, list(histories))


A = level(made_up_run(9), made_up_run(19), made_up_run(39), made_up_run(error=0.3))
B = level(made_up_run(29), made_up_run(error=0.2), made_up_run(error=0.5), made_up_run(error=0.9))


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
    (row,) = compare_levels(ComparedLevels({}, {"A": A, "B": B}), "generation", asked_time=None)
    assert row == {
        "generation": 50,
        "first": "A",
        "second": "B",
        "first_median": 0,
        "second_median": pytest.approx(0.35),
        "a12": 13 / 16,
        "u": 3,
        "p": pytest.approx(14 / 70),
        "p_holm": 0.2,
    }
    assert holm_corrected([0.01, 0.03, 0.04]) == [0.03, 0.06, 0.06]


@pytest.mark.parametrize(("levels", "tests"), [(12, 66), (13, 12)])
def test_many_levels_are_tested_against_the_first_alone(levels, tests):
    compared = ComparedLevels({}, {str(number): A for number in range(levels)})
    assert len(compare_levels(compared, "generation", asked_time=None)) == tests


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
