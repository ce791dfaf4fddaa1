"""What an unsolved run says, and whether that helps."""

import shlex

import pytest
import yaml

import gpsfs
from tests.circuits.helpers import BRIEF, LOWPASS, SUSPENSION, TUNED
from tests.support import EIG10, cli


def test_the_papers_run_says_why_it_is_unsolved_and_names_the_tuned_file():
    result = gpsfs.run(EIG10, BRIEF)
    assert result.advice[0].startswith("The design")
    assert result.advice[-1].strip() == "gpsfs run params/eig10-tuned.yaml"
    assert gpsfs.load(TUNED).app == gpsfs.load(EIG10).app


@pytest.mark.parametrize(
    "app",
    [
        {"targets": "-1+-2j, -1+-2j, 0"},
        {"targets": "-3e-3, -10+-40j", "series": "E96", "tolerance": "2%", "elements": "R C GY"},
        {"targets": "-1e3", "value_range": {"C": "1n, 1m"}, "series.R": "E192"},
        yaml.safe_load(SUSPENSION.read_text(encoding="utf-8"))["app"],
    ],
)
def test_the_advised_command_solves_the_same_problem_beside_other_runs(app):
    assert cli("init").exit_code == 0
    gpsfs.run(TUNED, {"max_generations": 0}, out="runs/eig10-tuned/seed-1")
    result = gpsfs.run(EIG10, BRIEF, {"app": app})
    program, *words = shlex.split(result.advice[-1])
    for _ in range(2):
        done = cli(*words, "-p", "tune.shrink_evaluations=0", "--require-solution")
        assert (program, done.exit_code) == ("gpsfs", 0), done.output
    folder = words[words.index("--out") + 1]
    assert gpsfs.load(f"{folder}/params.yaml").app == gpsfs.load(EIG10, {"app": app}).app


@pytest.mark.parametrize(
    ("file", "app", "remedy"),
    [
        (EIG10, {"elements": "R C"}, "need both C and I"),
        (TUNED, {"elements": "R"}, "Only circuits with C or I"),
        (TUNED, {"targets": "-1e6+-1e8j"}, "wider app.value_range"),
        (TUNED, {"targets": "-1e-20+-1j"}, "Rounding alone"),
        (TUNED, {"series": "E6"}, "finer app.series"),
        (SUSPENSION, {"tolerance": "1%"}, "given parts may allow no closer"),
        (LOWPASS, {"bands": [{"from": 1, "to": 9, "min_db": -1}]}, "alone passes -6.02 dB"),
    ],
)
def test_an_unsolved_run_names_what_is_in_its_way(file, app, remedy):
    advice = " ".join(gpsfs.run(file, BRIEF, {"app": app}).advice)
    assert remedy in advice
    assert "gpsfs run" not in advice
