"""Other settings, and edits to a problem or its data, are always noticed."""

import shutil
import sys
from types import ModuleType

import pytest

import gpsfs
from tests.runs.helpers import SUMS_KEYS, SUMS_PROBLEM, contents, extend
from tests.support import ROOT, cli, write


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("sfs.alpha=2", "sfs.alpha: can't be changed"),
        ("max_generations=3", "already reached generation 10"),
    ],
)
def test_a_resume_refuses_other_settings(half_done, change, cause):
    before = contents("out", "stats.csv", "params.yaml", "result.json")
    done = cli("resume", "out", "-p", change)
    assert done.exit_code == 2
    assert cause in done.stderr
    assert contents("out", "stats.csv", "params.yaml", "result.json") == before


def test_an_edited_data_file_is_refused_by_name():
    keys = {"pop_size": 10, "max_generations": 1, "app.trail": write("own.trl", "3 3\n.#\n#")}
    gpsfs.run(ROOT / "params/ant.yaml", keys, out="out")
    write("own.trl", "3 3\n.#\n##")
    assert "own.trl has changed" in extend().stderr
    with pytest.raises(gpsfs.InputError, match=r"own\.trl has changed"):
        gpsfs.run(ROOT / "params/ant.yaml", keys, out="out", existing="continue")


def test_edits_and_other_settings_are_noticed_without_a_checkpoint():
    keys = {"pop_size": 10, "max_generations": 1, "app.trail": write("own.trl", "3 3\n.#\n#")}
    gpsfs.run(ROOT / "params/ant.yaml", keys, out="out")
    shutil.rmtree("out/checkpoints")
    assert "pop_size: can't be changed" in cli("resume", "out", "-p", "pop_size=12").stderr
    write("own.trl", "3 3\n.#\n##")
    assert "own.trl has changed" in cli("resume", "out").stderr


@pytest.fixture
def notebook(monkeypatch):
    """Runs a cell, and returns the problem."""
    main = ModuleType("__main__")
    cells = []
    monkeypatch.setitem(sys.modules, "__main__", main)

    def run_cell(text):
        cells.append(text)
        exec(compile(text, f"<cell {len(cells)}>", "exec"), vars(main))
        return {"problem": main.sums}

    return run_cell


EDIT = "def fitness(program):\n    return abs(program(1.0) - 3) + 100"


def test_an_edit_in_a_notebook_is_noticed_by_resume_and_continue(notebook):
    problem = notebook(SUMS_PROBLEM)
    loaded = gpsfs.load(SUMS_KEYS, problem)
    gpsfs.run(loaded, out="out", workers=1)
    assert (
        gpsfs.run(SUMS_KEYS, notebook(SUMS_PROBLEM), out="out", existing="continue").generations
        == 2
    )
    notebook(EDIT)
    for attempt in (
        lambda: gpsfs.resume("out", problem, {"max_generations": 3}),
        lambda: gpsfs.run(SUMS_KEYS, problem, out="out", existing="continue"),
        lambda: gpsfs.run(loaded, out="out", existing="continue"),
    ):
        with pytest.raises(gpsfs.InputError, match="sums has changed"):
            attempt()
    result = gpsfs.resume("out", problem, {"max_generations": 3}, accept_edits=True, workers=1)
    assert result.best.standardized >= 100


def test_an_edit_in_a_notebook_is_noticed_by_a_study(notebook):
    study = write("study.yaml", "seeds: 1")
    problem = notebook(SUMS_PROBLEM)
    assert gpsfs.run_study(study, SUMS_KEYS, problem, workers=1)[0]["best"] < 100
    notebook(EDIT)
    with pytest.raises(gpsfs.InputError, match="sums has changed"):
        gpsfs.run_study(study, SUMS_KEYS, problem, workers=1)
    assert gpsfs.run_study(study, SUMS_KEYS, problem, workers=1, overwrite=True)[0]["best"] >= 100


READER = """
import tempfile, time
import numpy as np
import gpsfs

def add(a: float, b: float) -> float:
    return a + b

@gpsfs.problem
def reader(seed):
    START = time.time()
    table, scratch = np.loadtxt("table.txt") + np.random.random(), tempfile.mktemp()

    def fitness(program):
        return abs(program(1.0) - sum(%s)) + len(scratch) + (START < 0)

    return gpsfs.Task(
        inputs={"x": float}, returns=float, primitives=[add], fitness=fitness, compile=False
    )
"""


@pytest.mark.parametrize("table", ["table", "LISTED", "[LAST]", "PAIRS[1]"])
def test_an_edit_to_data_that_a_problem_reads_by_itself_is_noticed(table):
    text = READER % table + "LISTED = [float(line) for line in open('table.txt')]\n"
    text += "LAST, PAIRS = LISTED[-1], [(0, each) for each in LISTED]"
    keys = SUMS_KEYS | {"problem": write("reader.py", text), "init.depth": "2-5"}
    write("table.txt", "1\n2\n")
    gpsfs.run_seeds(keys, seeds="1-2", out="out", workers=1)
    assert gpsfs.resume("out/seed-2", {"max_generations": 3}, workers=1).generations == 3
    write("table.txt", "1\n5\n")
    for attempt in (
        lambda: gpsfs.resume("out/seed-2", {"max_generations": 4}),
        lambda: gpsfs.run(keys, out="out/seed-1", existing="continue"),
    ):
        with pytest.raises(gpsfs.InputError, match=r"the data of .*reader\.py has changed"):
            attempt()
