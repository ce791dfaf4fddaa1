"""Reports on runs with several objectives, and with a hook's columns."""

from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

import gpsfs
from gpsfs.study.finding_runs import find_runs_under
from gpsfs.study.report.front import front_plots
from gpsfs.study.statistics.panels import split_into_panels
from tests.study.helpers import read_csv


@gpsfs.hook
def late_count(population):
    return {"late": population.generation if population.generation > 1 else None}


@gpsfs.selection
def anyone(group, count, rng):
    return rng.integers(len(group), size=count)


def test_fronts_hypervolumes_and_a_hooks_column():
    keys = {"problem": "twobox", "pop_size": 30, "max_generations": 3, "hook": late_count}
    blind = {"name": "crossover", "select": anyone}
    study = {
        "set": keys | {"objectives": ["error", "size"]},
        "seeds": range(1, 5),
        "factors": {"method": {"usual": {}, "blind": {"breed": [{"operator": blind, "rate": 1}]}}},
    }
    rows = gpsfs.run_study(study, out="out", workers=1)
    volumes = [row["hypervolume"] for row in rows]
    assert volumes == [gpsfs.read_result(f"out/{row['folder']}").hypervolume for row in rows]
    of_volume, _of_size = read_csv("out/report-files/comparison-scores.csv")
    higher = stats.mannwhitneyu(volumes[:4], volumes[4:]).statistic / 16
    assert (of_volume["a12_counts"], float(of_volume["a12"])) == ("higher", pytest.approx(higher))
    assert "quartiles of the hypervolume" in Path("out/report-files/paper-table.tex").read_text()
    curves = Path("out/report-files/scores.svg").read_text()
    assert "<!-- hypervolume -->" in curves
    assert "<!-- late -->" in curves

    (panel,) = split_into_panels(find_runs_under(Path("out")), columns=[])
    axes = Figure().add_subplot()
    front_plots(panel)[1].draw(axes)
    for line, row in zip(axes.lines, rows[4:], strict=True):
        entries = read_csv(f"out/{row['folder']}/front.csv")
        points = sorted((float(entry["size"]), float(entry["error"])) for entry in entries)
        assert np.array_equal(line.get_xydata(), points)

    one_run = Path("out", rows[0]["folder"])
    assert "Pareto fronts" in gpsfs.report(one_run).read_text("utf-8")
    assert (one_run / "report-files/fronts.pdf").exists()
