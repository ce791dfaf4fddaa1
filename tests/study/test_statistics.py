from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import gpsfs
from gpsfs.study.history import quartiles
from gpsfs.study.statistics import effort, holm
from tests.study.helpers import study_file, table
from tests.support import EIG10, ROOT


def test_effort_by_hand():
    """0.22^3 is above 0.01, and 0.22^4 below."""
    assert effort([24] * 78 + [None] * 22, 500) == 500 * 25 * 4


@given(st.lists(st.none() | st.integers(0, 12), min_size=1, max_size=30))
def test_effort_against_its_definition(solved_in):
    def runs_needed(generation):
        failing = np.mean([each is None or each > generation for each in solved_in])
        return next((runs for runs in range(1, 200) if failing**runs <= 0.01 + 1e-12), None)

    needs = [
        7 * (generation + 1) * runs for generation in range(13) if (runs := runs_needed(generation))
    ]
    assert effort(solved_in, 7) == min(needs, default=None)


def test_holm_by_hand():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.9, 0.6]) == [1, 1]


def test_quartiles_with_invalid_runs():
    assert quartiles(np.array([1, 2, 3, 4, np.inf])).tolist() == [2, 3, 4]
    assert quartiles(np.array([1, np.inf])).tolist() == [np.inf] * 3


def p_by_scipy(first, second):
    """Over every split, and within the error of resampling."""
    p = stats.mannwhitneyu(first, second, method=stats.PermutationMethod(np.inf)).pvalue
    return pytest.approx(p, abs=4 * np.sqrt(2 * p / 9999))


def best_at(folder, clock, time):
    return min(
        float(row["best"])
        for row in table(Path("out", folder, "stats.csv"))
        if int(row[clock]) <= time
    )


def test_tables_against_scipy_on_the_runs_own_files():
    third = ("compare", "    small: {popsize: 20}\nat: {generation: 4}\ncompare")
    rows = gpsfs.run_study(study_file(("1-3", "1-9"), third), out="out")
    for line in table("out/report-files/summary.csv"):
        bests = [
            row["best"]
            for row in rows
            if (row["order"], row["algorithm"]) == (line["order"], line["algorithm"])
        ]
        assert [float(line[f"best_{name}"]) for name in ("q1", "median", "q3")] == pytest.approx(
            np.percentile(bests, [25, 50, 75])
        )
        assert float(line["success_high"]) == pytest.approx(1.96**2 / (9 + 1.96**2), abs=1e-4)
    for clock in ("generation", "evaluations"):
        lines = table(f"out/report-files/comparison-{clock}.csv")
        assert len(lines) == 6
        for line in lines:
            runs = [row for row in rows if row["order"] == line["order"]]
            time = 4 if clock == "generation" else min(row["evaluations"] for row in runs)
            first, second = (
                [
                    best_at(row["folder"], clock, time)
                    for row in runs
                    if row["algorithm"] == line[side]
                ]
                for side in ("first", "second")
            )
            assert int(line[clock]) == time
            assert float(line["p"]) == p_by_scipy(first, second)
            assert float(line["a12"]) == pytest.approx(
                np.mean([(a < b) + (a == b) / 2 for a, b in product(first, second)])
            )
        assert [float(line["p_holm"]) for line in lines[:3]] == holm(
            [float(line["p"]) for line in lines[:3]]
        )


def test_solved_runs_rank_by_how_soon_and_count_from_their_first_solution():
    text = f"""
base: {ROOT}/params/regression.yaml
set: {{app.use_ercs: off, max_generations: 15, app.functions: "+,*,-"}}
seeds: 1-8
factors: {{stop_on_solution: [on, off], pop_size: [30, 300]}}
"""
    rows = gpsfs.run_study(study_file(text=text), out="out")
    stopping, going_on = rows[:16], rows[16:]
    moments = [row["generations"] if row["solved"] else None for row in stopping]
    assert (
        0 < moments.count(None) < 12 and [row["solved_generation"] for row in going_on] == moments
    )
    summary = table("out/report-files/summary.csv")
    assert summary[1]["effort"] == summary[3]["effort"] == str(effort(moments[8:], 300))
    keys = [row["solved_generation"] - 100 if row["solved"] else row["best"] for row in stopping]
    line = table("out/report-files/comparison-generation.csv")[0]
    assert float(line["p"]) == p_by_scipy(keys[:8], keys[8:])


def test_errors_of_different_measures_are_not_compared():
    text = f"""
    base: {EIG10}
    set: {{popsize: 20, max_generations: 1, app.series: E6, tune.structures: 2}}
    seeds: 1-4
    factors: {{tune.enabled: [on, off]}}
    """
    rows = gpsfs.run_study(study_file(text=text), workers=1)
    (test,) = table("studies/study/report-files/comparison-generation.csv")
    assert not any(row["solved"] for row in rows)
    assert test["first_median"] != test["second_median"]
    assert (float(test["a12"]), float(test["p"])) == (0.5, 1)
