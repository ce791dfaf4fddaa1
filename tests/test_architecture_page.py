"""The code in docs/architecture.md is the package's, or works with it."""

import inspect
import re
import shlex

import numpy as np
import pytest

import gpsfs
from gpsfs.engine.loop import next_generation
from gpsfs.gp.randomness import Stream
from gpsfs.gp.selection.base import SelectionPool
from tests.support import ROOT, cli, write

PAGE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
LOOP, PROBLEM, FITTED_PROBLEM, SELECTION = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


def test_the_loop_is_the_one_that_runs():
    assert inspect.getsource(next_generation) == LOOP


def test_the_problem_is_solved_by_the_command_beside_it():
    write("countdown.py", PROBLEM)
    (command,) = re.findall(r"`gpsfs (run -p problem=countdown.*?)`", PAGE)
    assert cli(*shlex.split(command), "--out", "out").exit_code == 0

    (tree,) = gpsfs.read_result("out").best.trees
    as_python = tree.replace("(+ ", "sum([").replace("(* ", "prod([").replace(")", "])")
    assert eval(as_python.replace(" ", ","), {"prod": np.prod}) == 500


def test_the_second_problem_works_under_lexicase_and_tuning():
    keys = {"problem": write("scale.py", FITTED_PROBLEM), "pop_size": 20, "max_generations": 1}
    lexicase = {"breed": [{"operator": "reproduction, select=lexicase", "rate": 1}]}
    columns = gpsfs.run_in_memory(keys, lexicase).statistics()
    assert columns["mean_adjusted"][1] == pytest.approx(1 / (1 + columns["best"][0]))

    tuned = gpsfs.run_in_memory(keys, {"tune.enabled": True})
    assert float(tuned.best.trees[0]) == pytest.approx(2)
    assert tuned.tables[0].title == "Misses"


def test_the_selection_method_picks_among_the_best_of_each_subpopulation():
    names = {"__name__": __name__}
    exec(SELECTION, names)
    pool = SelectionPool.of(np.array([3.0, 1.0, 2.0, 4.0, 6.0, 5.0]), subpops=2)
    chosen = names["Truncation"](best=2).select(pool, np.arange(2).repeat(50), Stream(1, 1))
    assert set(chosen[:50]) == {1, 2}
    assert set(chosen[50:]) == {3, 5}


def test_the_files_that_it_names_exist():
    to_be_written = {"countdown.py", "gp/selection/truncation.py"}
    for path in set(re.findall(r"`([\w/]+(?:\.py|/))`", PAGE)) - to_be_written:
        places = [*ROOT.glob(path), *(ROOT / "gpsfs").glob(f"**/{path}")]
        assert places, path
