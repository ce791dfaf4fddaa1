"""The tables of real studies, against figures that are worked out from the runs' own files."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import gpsfs
from gpsfs.study.statistics.effort import computational_effort
from gpsfs.study.statistics.significance import holm_corrected
from tests.study.helpers import read_csv, study_file
from tests.support import EIG10, ROOT

pytestmark = pytest.mark.usefixtures("without_figures")


def p_by_scipy(first, second):
    """Over every split, and within the error of resampling."""
    p = stats.mannwhitneyu(first, second, method=stats.PermutationMethod(np.inf)).pvalue
    return pytest.approx(p, abs=4 * np.sqrt(2 * p / 9999))


def runs_with(runs, **levels):
    return [run for run in runs if levels.items() <= run.items()]


def best_at(run, time_unit, time):
    generations = read_csv(Path("out", run["folder"], "stats.csv"))
    return min(float(row["best"]) for row in generations if int(row[time_unit]) <= time)


def chance_of_lower(first, second):
    pairs = list(product(first, second))
    wins = [a for a, b in pairs if a < b]
    ties = [a for a, b in pairs if a == b]
    return (len(wins) + len(ties) / 2) / len(pairs)


def test_tables_against_scipy_on_the_runs_own_files():
    third_level = ("compare", "    small: {popsize: 20}\nat: {generation: 4}\ncompare")
    runs = gpsfs.run_study(study_file(("1-3", "1-9"), third_level), out="out")

    for line in read_csv("out/report-files/summary.csv"):
        group = runs_with(runs, order=line["order"], algorithm=line["algorithm"])
        quartiles = [float(line[f"best_{name}"]) for name in ("q1", "median", "q3")]
        expected = np.percentile([run["best"] for run in group], [25, 50, 75])
        assert quartiles == pytest.approx(expected)
        assert float(line["success_high"]) == pytest.approx(1.96**2 / (9 + 1.96**2), abs=1e-4)
        assert float(line["parts_median"]) == np.median([run["best_parts"] for run in group])

    for time_unit in ("generation", "evaluations"):
        lines = read_csv(f"out/report-files/comparison-{time_unit}.csv")
        assert len(lines) == 6
        for line in lines:
            check_comparison(line, runs_with(runs, order=line["order"]), time_unit)

        of_eig6 = lines[:3]
        corrected = holm_corrected([float(line["p"]) for line in of_eig6])
        assert [float(line["p_holm"]) for line in of_eig6] == corrected


def check_comparison(line, runs, time_unit):
    time = 4 if time_unit == "generation" else min(run["evaluations"] for run in runs)
    first = [best_at(run, time_unit, time) for run in runs_with(runs, algorithm=line["first"])]
    second = [best_at(run, time_unit, time) for run in runs_with(runs, algorithm=line["second"])]
    assert int(line[time_unit]) == time
    assert float(line["p"]) == p_by_scipy(first, second)
    assert float(line["a12"]) == pytest.approx(chance_of_lower(first, second))


def test_solved_runs_rank_by_how_soon_and_count_from_their_first_solution():
    text = f"""
base: {ROOT}/params/regression.yaml
set: {{app.use_ercs: off, max_generations: 15, app.functions: "+,*,-"}}
seeds: 1-8
factors: {{stop_on_solution: [on, off], pop_size: [30, 300]}}
"""
    rows = gpsfs.run_study(study_file(text=text), out="out")
    stopping = rows[:16]
    going_on = rows[16:]
    solved_in = [row["generations"] if row["solved"] else None for row in stopping]
    assert 0 < solved_in.count(None) < 12
    assert [row["solved_generation"] for row in going_on] == solved_in

    summary = read_csv("out/report-files/summary.csv")
    assert (
        summary[1]["effort"]
        == summary[3]["effort"]
        == str(computational_effort(solved_in[8:], 300))
    )

    # Less 100, a generation is below every error.
    keys = [row["solved_generation"] - 100 if row["solved"] else row["best"] for row in stopping]
    line = read_csv("out/report-files/comparison-generation.csv")[0]
    assert float(line["p"]) == p_by_scipy(keys[:8], keys[8:])


def test_errors_of_different_measures_are_not_compared():
    text = f"""
    base: {EIG10}
    set: {{popsize: 20, max_generations: 1, app.series: E6, tune.structures: 2}}
    seeds: 1-4
    factors: {{tune.enabled: [on, off]}}
    """
    rows = gpsfs.run_study(study_file(text=text), workers=1)
    (test,) = read_csv("studies/study/report-files/comparison-generation.csv")
    assert not any(row["solved"] for row in rows)
    assert test["first_median"] != test["second_median"]
    assert (float(test["a12"]), float(test["p"])) == (0.5, 1)
