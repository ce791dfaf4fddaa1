"""Reports on runs with a raised fitness, further scores and several objectives."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import gpsfs
from tests.study.helpers import read_csv
from tests.support import cli, write


@gpsfs.problem
def climb():
    def x() -> float:
        return 1.3

    def add(a: float, b: float) -> float:
        return a + b

    def mul(a: float, b: float) -> float:
        return a * b

    def fitness(program):
        return -abs(program() - 777.7)

    def test_error(program):
        return abs(program() - 700.0)

    return gpsfs.Task(
        primitives=[x, add, mul],
        returns=float,
        fitness=fitness,
        maximize=True,
        scores={"test_error": test_error},
    )


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """The study's folder, and its rows."""
    folder = tmp_path_factory.mktemp("scores")
    study = {
        "set": {"problem": climb, "max_generations": 4},
        "seeds": range(1, 7),
        "factors": {"method": {"few & $small$": {"pop_size": 4}, "many_": {"pop_size": 150}}},
    }
    return folder, gpsfs.run_study(study, out=folder, workers=1)


@pytest.fixture
def rows(finished):
    folder, rows = finished
    shutil.copytree(folder, "out")
    return rows


def share_of_higher(first, second):
    return stats.mannwhitneyu(first, second).statistic / (len(first) * len(second))


def test_everything_is_in_the_problems_own_terms(rows):
    fitness = [row["best"] for row in rows]
    errors = [row["best_test_error"] for row in rows]
    assert max(fitness) < 0
    assert errors == [
        gpsfs.read_result(f"out/{row['folder']}").scores["test_error"] for row in rows
    ]

    (test,) = read_csv("out/report-files/comparison-generation.csv")
    assert float(test["first_median"]) == pytest.approx(np.median(fitness[:6]))
    assert float(test["a12"]) == pytest.approx(share_of_higher(fitness[:6], fitness[6:]))
    of_error, of_size = read_csv("out/report-files/comparison-scores.csv")
    assert (of_error["compared_score"], of_size["compared_score"]) == ("test_error", "nodes")
    assert float(of_error["a12"]) == pytest.approx(share_of_higher(errors[6:], errors[:6]))

    page = Path("out/report.html").read_text("utf-8")
    assert "many_ is significantly better than few &amp; $small$ in fitness" in page
    assert page.index('class="finding"') < page.index("<img") < page.index("<table")
    assert f"fitness {max(fitness[6:]):.6g}" in page
    assert "Success rate" not in page
    assert "success_rate" in read_csv("out/report-files/summary.csv")[0]


def test_the_user_can_say_which_way_a_score_is_better(rows):
    for direction, a12, winner in (("max", 0, "many_"), ("min", 1, "few & $small$")):
        output = cli("report", "out", "--score", f"evaluations:{direction}").output
        (test,) = read_csv("out/report-files/comparison-scores.csv")
        assert float(test["a12"]) == a12
        assert output.startswith(f"{winner} is significantly better")
    assert "expected nodes:min or nodes:max" in cli("report", "out", "--score", "nodes:up").output


def test_any_recorded_number_can_be_compared(rows):
    outcome = cli(
        "report", "out", "--score", "mean_nodes", "--score", "best_depth", "--generation=2"
    )
    assert "in mean_nodes after generation 2" in " ".join(outcome.output.split())
    of_column, of_depth = read_csv("out/report-files/comparison-scores.csv")
    sizes = [float(read_csv(f"out/{row['folder']}/stats.csv")[2]["mean_nodes"]) for row in rows]
    assert float(of_column["second_median"]) == pytest.approx(np.median(sizes[6:]))
    exact = stats.mannwhitneyu(sizes[:6], sizes[6:], method=stats.PermutationMethod(np.inf))
    assert float(of_column["p"]) == pytest.approx(exact.pvalue)
    assert float(of_depth["first_median"]) == np.median([row["best_depth"] for row in rows[:6]])
    assert of_depth["generation"] == ""

    with pytest.raises(gpsfs.InputError, match=r"no run has recorded 'tset'; .* test_error"):
        gpsfs.report("out", scores="tset")


def test_a_studys_own_scores_are_kept_and_a_misspelt_one_costs_no_report():
    text = (
        "set: {problem: twobox, pop_size: 9, max_generations: 0}\nseeds: 1\nscores: [dpeth, depth]"
    )
    for words in (("study", write("study.yaml", text), "--out", "out"), ("report", "out")):
        outcome = cli(*words)
        assert outcome.exit_code == 0
        assert "no run has recorded 'dpeth'" in outcome.output
        assert "In the one run, tree depth is" in outcome.output


# Enough of booktabs to compile and measure a table, for a TeX that lacks the package.
RULES = r"""
\IfFileExists{booktabs.sty}{\usepackage{booktabs}}{
\let\toprule\hline \let\midrule\hline \let\bottomrule\hline \def\addlinespace{}}
"""


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_figure_and_the_table_go_into_a_paper(rows):
    body = r"\noindent\includegraphics[width=\linewidth]{paper-figure}\input{paper-table}"
    start = rf"\documentclass{{article}}\usepackage{{graphicx}}{RULES}\begin{{document}}"
    folder = Path("out/report-files")
    write(folder / "paper.tex", rf"{start}{body}\end{{document}}")
    command = ["pdflatex", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "Overfull" not in done.stdout

    figure = (folder / "paper-figure.pdf").read_bytes()
    assert re.search(rb"/MediaBox \[ 0 0 396 ", figure)
    assert b"/Type3" not in figure
