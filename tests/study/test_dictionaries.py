"""A study that is a dictionary."""

import re
from pathlib import Path

import numpy as np
import pytest

import gpsfs
from tests.study.helpers import result_times, results, study_file
from tests.support import EIG10, ROOT, cli

pytestmark = pytest.mark.usefixtures("without_figures")


def test_a_dictionary_is_the_study_that_its_file_is():
    text = f"""
base: {EIG10}
set: {{popsize: 20, max_generations: 2}}
seeds: 1-2
factors:
  algorithm: {{OneGP: {{sfs.enabled: off}}, ONE.SFS: }}
  max_nodes: [300, 1000]
compare: algorithm
at: {{generation: 1}}
"""
    values = {
        "base": Path(EIG10),
        "set": {"popsize": 20, "max_generations": 2},
        "seeds": range(1, 3),
        "factors": {
            "algorithm": {"OneGP": {"sfs": {"enabled": False}}, "ONE.SFS": None},
            "max_nodes": np.array([300, 1000]),
        },
        "compare": "algorithm",
        "at": {"generation": 1},
    }
    gpsfs.run_study(values, out="study")
    rows = results("study")
    manifest = Path("study/study.json").read_text()
    times = result_times("study")

    gpsfs.run_study(study_file(text=text), out="study")
    assert len(rows) == 8
    assert (results("study"), result_times("study")) == (rows, times)
    assert Path("study/study.json").read_text() == manifest


def counting_to(target):
    def one() -> float:
        return 1.0

    def add(a: float, b: float) -> float:
        return a + b

    def fitness(program):
        return abs(program() - target)

    return gpsfs.Task(primitives=[one, add], returns=float, fitness=fitness)


@gpsfs.problem
def near():
    return counting_to(10.5)


@gpsfs.problem
def far():
    return counting_to(1e6)


def test_problems_are_objects_and_a_sweep_takes_their_names():
    values = {
        "set": {"pop_size": 20, "max_generations": 1},
        "seeds": [4],
        "factors": {"problem": [near, far]},
    }
    rows = gpsfs.run_study(values, out="out", workers=1)
    assert [(row["problem"], row["seed"], row["best"] > 1e5) for row in rows] == [
        ("near", 4, False),
        ("far", 4, True),
    ]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"seeds": 1, "factors": {"f": {"a": {"sfs.enabeld": 0}}}}, "Python: sfs.enabeld: unknown"),
        ({"seeds": 1, "factors": {"app.targets": [[-1, -2]]}}, "give this level a name"),
        ({"seeds": 1, "factors": {"elitism": 3}}, "expected named levels of elitism"),
        ({"seeds": 1, "base": {"pop_size": 5}}, "single keys go under `set`"),
        ({"seeds": 1, "problem": "ant"}, "under `set`"),
        ({"seed": 1}, "the nearest is seeds"),
    ],
)
def test_bad_dictionaries(values, message):
    with pytest.raises(gpsfs.InputError, match=message):
        gpsfs.run_study({"base": EIG10} | values, out="out")
    assert not Path("out").exists()


def test_a_dictionary_needs_a_folder():
    with pytest.raises(gpsfs.InputError, match="needs a folder"):
        gpsfs.run_study({"base": EIG10, "seeds": 1})


def test_the_example_in_the_docs():
    cli("init")
    (code,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/studies.md").read_text("utf-8"), re.S
    )
    scope = {}
    exec(code, scope)
    assert [row["status"] for row in scope["rows"]] == ["finished"] * 10
    assert "Median and quartiles of the parts" in Path("studies/mine/report.html").read_text(
        "utf-8"
    )
