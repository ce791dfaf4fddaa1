"""Reading a run executes none of its code, and an edit to a problem is always noticed."""

import sys
from pathlib import Path
from types import ModuleType
from xml.etree import ElementTree

import pytest

import gpsfs
from tests.support import cli, write

PROBLEM = """
import gpsfs

open("ran", "w").close()

def add(a: float, b: float) -> float:
    return a + b

def residuals(program):
    return [program(1.0) - 7.5, program(2.0) - 11.5]

def fitness(program):
    return sum(abs(miss) for miss in residuals(program)) + 1

@gpsfs.problem
def sums():
    adf = gpsfs.Adf("TWICE", [float], float, [add])
    return gpsfs.Task(
        inputs={"x": float}, returns=float, primitives=[add, adf, gpsfs.Uniform(0, 1)],
        fitness=fitness, residuals=residuals, residual_count=2, compile=False,
    )
"""
KEYS = {"pop_size": 12, "max_generations": 2, "init.depth": "1-2"}


@pytest.mark.parametrize("is_finished", [True, False])
def test_a_folder_that_someone_sent_runs_nothing(is_finished):
    keys = KEYS | {"problem": write("sent.py", PROBLEM), "tune.enabled": True}
    result = gpsfs.run(keys, out="sent", workers=1)
    size, *_, trees = Path("sent/front.csv").read_text().splitlines()[1].split(",")
    Path("ran").unlink()
    if is_finished:
        assert gpsfs.read_result("sent").best == result.best
    else:
        Path("sent/result.json").unlink()

    assert gpsfs.export("sent", "sexpr").splitlines() == result.best.trees
    assert gpsfs.export("sent", "sexpr", size=int(size)).split() == trees.split()
    texts = ElementTree.fromstring(gpsfs.export("sent", "svg")).findall(".//{*}text")
    assert len(texts) == result.best.nodes + 2 and "TWICE:" in [each.text for each in texts]
    assert gpsfs.export("sent", "dot").count("->") == result.best.nodes
    assert 'alt="The best individual"' in gpsfs.report("sent").read_text("utf-8")
    assert "-p problem=FILE" in cli("export", "sent", "--format", "spice").stderr
    assert "no formula" in cli("predict", "sent", write("d.csv", "x\n1\n")).stderr
    write("sent/more.yaml", "problem: ../sent.py")
    text = Path("sent/params.yaml").read_text()
    write("sent/params.yaml", text.replace("\nproblem: ", "\ninclude: more.yaml\n#"))
    assert cli("export", "sent", "--format", "svg").exit_code == 0
    assert not Path("ran").exists()

    assert cli("export", "sent", "--format", "svg", "-p", "problem=sent.py").exit_code == 0
    assert Path("ran").exists()


def test_a_link_in_a_sent_folder_is_not_written_through():
    gpsfs.run(KEYS | {"problem": "twobox"}, out="sent")
    for name in (".report.html.gpsfs-partial", ".results.csv.gpsfs-partial"):
        Path("sent", name).symlink_to(Path(write("mine.txt", "mine")).absolute())
    gpsfs.report("sent")
    assert Path("mine.txt").read_text() == "mine"


@pytest.fixture
def notebook(monkeypatch):
    """Runs a cell, and returns the problem."""
    main, cells = ModuleType("__main__"), []
    monkeypatch.setitem(sys.modules, "__main__", main)

    def run_cell(text):
        cells.append(text)
        exec(compile(text, f"<cell {len(cells)}>", "exec"), vars(main))
        return {"problem": main.sums}

    return run_cell


EDIT = "def fitness(program):\n    return abs(program(1.0) - 3) + 100"


def test_an_edit_in_a_notebook_is_noticed_by_resume_and_continue(notebook):
    problem = notebook(PROBLEM)
    loaded = gpsfs.load(KEYS, problem)
    gpsfs.run(loaded, out="out", workers=1)
    assert gpsfs.run(KEYS, notebook(PROBLEM), out="out", existing="continue").generations == 2
    notebook(EDIT)
    for attempt in (
        lambda: gpsfs.resume("out", problem, {"max_generations": 3}),
        lambda: gpsfs.run(KEYS, problem, out="out", existing="continue"),
        lambda: gpsfs.run(loaded, out="out", existing="continue"),
    ):
        with pytest.raises(gpsfs.InputError, match="sums has changed"):
            attempt()
    result = gpsfs.resume("out", problem, {"max_generations": 3}, accept_edits=True, workers=1)
    assert result.best.standardized >= 100


def test_an_edit_in_a_notebook_is_noticed_by_a_study(notebook):
    study, problem = write("study.yaml", "seeds: 1"), notebook(PROBLEM)
    assert gpsfs.run_study(study, KEYS, problem, workers=1)[0]["best"] < 100
    notebook(EDIT)
    with pytest.raises(gpsfs.InputError, match="sums has changed"):
        gpsfs.run_study(study, KEYS, problem, workers=1)
    assert gpsfs.run_study(study, KEYS, problem, workers=1, overwrite=True)[0]["best"] >= 100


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
    keys = KEYS | {"problem": write("reader.py", text), "init.depth": "2-5"}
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
