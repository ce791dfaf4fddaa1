"""An edit to any module of the user's that a problem's file imports is noticed, and takes effect."""

import importlib
import sys
from pathlib import Path

import pytest

import gpsfs
from gpsfs.compiler.user_code.imported_modules import ImportHook
from gpsfs.runs.reading.scoring import score_trees
from tests.support import cli, write

PROBLEM = """import gpsfs, importlib, pathlib, sys
{above}
def fitness(program):
    {inside}
    return goal.GOAL

@gpsfs.problem
def mine():
    return gpsfs.Task(primitives=[], inputs={{"x": float}}, returns=float, fitness=fitness, compile=False)
"""
ELSEWHERE = "sys.path.insert(0, str(pathlib.Path(__file__).parents[1] / 'lib'))\n"
KEYS = {"problem": "work/mine.py", "pop_size": 1, "max_generations": 0, "init.depth": 0}


@pytest.fixture(autouse=True)
def imports_are_undone(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    for hook in [each for each in sys.meta_path if isinstance(each, ImportHook)]:
        hook.uninstall()
    sys.modules.pop("kit", None)


@pytest.mark.parametrize("is_imported_before", [False, True])
@pytest.mark.parametrize(
    ("file", "above", "inside"),
    [
        ("work/goal.py", "import goal", ""),
        ("work/goal.py", "", "import goal"),
        ("work/goal.py", "", "goal = importlib.import_module('goal')"),
        ("work/goal.py", "", "from between import goal"),
        ("work/kit/goal.py", "", "from kit import goal"),
        ("lib/goal.py", ELSEWHERE + "import goal", ""),
        ("lib/goal.py", ELSEWHERE, "import goal"),
    ],
)
def test_an_edit(file, above, inside, is_imported_before):
    write(file, "GOAL = 1")
    write("work/between.py", "import goal")
    write("work/mine.py", PROBLEM.format(above=above, inside=inside))
    if is_imported_before:
        folder, _, name = file.removesuffix(".py").partition("/")
        sys.path.insert(0, str(Path(folder).absolute()))
        importlib.import_module(name.replace("/", ".")).GOAL = "stale"
        sys.path.pop(0)
    assert gpsfs.run(KEYS, out="out", workers=1).best.standardized == 1
    write(file, "GOAL = 2")
    assert "goal.py has changed" in cli("resume", "out").stderr
    assert gpsfs.evaluate(KEYS, trees="x")["standardized"] == 2


def test_two_problems_that_are_loaded_together_keep_their_own():
    configs = {}
    for goal in (1, 2):
        write(f"{goal}/goal.py", f"GOAL = {goal}")
        file = write(f"{goal}/mine.py", PROBLEM.format(above="", inside="import goal"))
        configs[goal] = gpsfs.load(KEYS | {"problem": file})
    for goal in (1, 2, 1):
        assert score_trees(configs[goal], ["x"])["standardized"] == goal
