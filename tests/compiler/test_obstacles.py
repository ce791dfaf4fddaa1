"""The notice names every line that keeps a problem from compiling, and no other."""

import linecache
import re
import textwrap
from pathlib import Path

import numba
import pytest
from numba import types

import gpsfs
from gpsfs.compiler import modes
from gpsfs.compiler.interpreter.state import compile_dataclass
from gpsfs.compiler.obstacles import search
from gpsfs.compiler.obstacles.calls import Arguments
from gpsfs.compiler.obstacles.listing import listing
from gpsfs.compiler.obstacles.obstacle import Obstacle, Place, Words
from gpsfs.compiler.obstacles.outside_values import judge_data
from gpsfs.compiler.obstacles.statements import FunctionSearch
from gpsfs.compiler.obstacles.values import Value
from gpsfs.compiler.semantics.function_copies import FunctionCopier
from gpsfs.compiler.semantics.substitutes import PythonRules
from gpsfs.compiler.user_code.dependencies import Dependencies
from tests.compiler.obstacle_cases import CASES, HARMLESS, HEAD
from tests.support import ROOT, cli, write

RULES = PythonRules(may_be_numpy=True)
SIGNATURE = (types.float64, types.float64[::1], types.float64[:, ::1])
SMALL = {"pop_size": 10, "max_generations": 0}
# These take a second or so each. Empty the set to check them too, as for a new version of numba.
SLOW_CASES = {
    *("replaced field", "axis", "captured", "keepdims", "a list used twice", "sample", "keyword"),
    *("fsum", "set comprehension", "statistics", "list of arrays", "list as an index", "any"),
}


class Snippet:
    """A function with the given body, in a file of its own."""

    def __init__(self, name, body):
        source = f"{HEAD}\ndef f(x, xs, table, program=0):\n{textwrap.indent(body, '    ')}\n"
        path = Path(write(f"{name}.py", source)).resolve()
        scope = {"__name__": "__main__"}
        exec(compile(source, str(path), "exec"), scope)
        self.lines = source.splitlines()
        self.function = scope["f"]
        dependencies = Dependencies([self.function])
        self.functions = dependencies.functions
        for dataclass in dependencies.dataclasses:
            compile_dataclass(dataclass)

    def compiles(self):
        """By numba itself, and not by the trials that are under test."""
        copy = FunctionCopier(self.functions, RULES).copy(self.function)

        def caller(x, xs, table):
            copy(x, xs, table)

        try:
            numba.njit(SIGNATURE, no_cpython_wrapper=True)(caller)
        except Exception:
            return False
        return True

    def obstacles(self, *more_arguments):
        arguments = Arguments([*map(Value, SIGNATURE), *more_arguments], {})
        return FunctionSearch(self.functions, RULES).outcome(self.function, arguments).obstacles


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", [name for name in CASES if name not in SLOW_CASES])
def test_an_obstacle_is_named_on_its_line_and_the_advice_compiles(name):
    body, rewrite = CASES[name]
    snippet = Snippet("before", body)
    assert not snippet.compiles()

    obstacles = snippet.obstacles()
    assert obstacles
    for place, words, _ in obstacles:
        _, expected = snippet.lines[place.line - 1].split("  # ")
        assert expected in f"{words.what}; {words.instead}"
    assert Snippet("after", rewrite).compiles()


@pytest.mark.parametrize("body", HARMLESS)
def test_code_that_compiles_is_not_named(body):
    """With a program among its arguments, a function is not tried whole, but line by line."""
    assert Snippet("harmless", body).obstacles(Value(is_program=True)) == []


@pytest.mark.parametrize("name", ["parity", "forager"])
def test_nothing_is_found_in_the_examples_that_compile(name):
    builder = gpsfs.load(ROOT / "examples" / f"{name}.yaml").make_problem()._builder
    assert search.search_code(builder, judge_data(builder.data).value) == []


def notice_of(problem):
    (notice,) = gpsfs.load(SMALL, {"problem": problem}).make_problem().notices()
    return notice


def lines_named(notice, file):
    return [int(line) for line in re.findall(rf"{re.escape(file)}:(\d+): ", notice)]


def blocks_of_the_page(language):
    page = (ROOT / "docs" / "compiling.md").read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def test_the_docs_example_gives_its_notice_and_compiles_once_rewritten():
    source, rewrite = blocks_of_the_page("python")
    (notice,) = blocks_of_the_page("text")
    write("quartic.py", source)
    keys = write("quartic.yaml", "problem: quartic.py\npop_size: 10\nmax_generations: 0")
    assert notice in cli("run", keys, "--workers", 1).output

    head, tail = source.split("@gpsfs.problem")
    write("rewritten.py", f"{head}{rewrite}\n@gpsfs.problem{tail}")
    assert notice_of("rewritten.py") == "the problem runs compiled"


def test_moved_lines_are_named_rightly_without_a_new_search(monkeypatch):
    source = blocks_of_the_page("python")[0]
    before = lines_named(notice_of(write("first.py", source)), "first.py")

    monkeypatch.setattr(search, "search_code", None)
    monkeypatch.setattr(modes, "compile_for", None)
    moved = "\n\n" + source.replace("    return math.fsum", "    # the mean\n    return math.fsum")
    after = lines_named(notice_of(write("moved.py", moved)), "moved.py")
    assert after == [before[0] + 2, before[1] + 2, before[2] + 2, before[3] + 3]


SCHEDULING = """\
import numpy as np
import gpsfs
from scipy.stats import gmean
from jobs import Job, lateness

def negate(a: float) -> float:
    return -a

def fitness(program, data):
    weights, jobs = data
    first = min(jobs, key=lambda job: program(job.due))
    return lateness(first) + gmean(weights) + len(str(program))

@gpsfs.problem
def scheduling():
    data = (np.ones(2), np.array([Job(1.0), Job(2.0)]))
    return gpsfs.Task(primitives=[negate], inputs={"x": float}, returns=float, fitness=fitness, data=data)
"""
JOBS = """\
class Job:
    def __init__(self, due):
        self.due = due

def lateness(job):
    return float("inf") if job.due < 0 else job.due
"""


def test_data_a_library_and_another_file():
    write("jobs.py", JOBS)
    notice = notice_of(write("scheduling.py", SCHEDULING))
    assert notice.startswith("the fitness runs as Python in worker processes, and calls compiled")
    assert "keep the programs" not in notice
    for expected in (
        "jobs.py:6: `float('inf')`",
        "scheduling.py:9: `data[1]` is an array of objects",
        "scheduling.py:11: `min` with `key=`",
        "scheduling.py:12: `gmean` comes from the library scipy",
        "nothing need be done",
        "scheduling.py:12: the program's text",
    ):
        assert expected in notice


CELL = """\
import math, gpsfs
def norm(v: list) -> float:
    return math.fsum(v)
def pair(a: float) -> list:
    return [a, a]
def fitness(program):
    return sum(program(x) for x in (1.0, 2.0))
cell = gpsfs.problem(lambda: gpsfs.Task(primitives=[norm, pair], inputs={"x": float}, returns=float, fitness=fitness))
"""


def test_a_notebooks_cell_with_objects_in_its_trees(monkeypatch):
    name = "<ipython-input-3-5f2c>"
    monkeypatch.setitem(linecache.cache, name, (len(CELL), None, CELL.splitlines(True), name))
    scope = {"__name__": "__main__"}
    exec(compile(CELL, name, "exec"), scope)
    notice = notice_of(scope["cell"])
    assert lines_named(notice, name) == [2, 3, 7]
    assert "trees pass values of the type `list`" in notice


def test_code_without_a_source_gets_numbas_complaint():
    source = "import sys\ndef fitness(program):\n    return sys.getrefcount(1)"
    scope = {"__name__": "__main__"}
    exec(compile(source, "<stdin>", "exec"), scope)
    fields = {"primitives": [], "inputs": {"x": float}, "returns": float}
    notice = notice_of(gpsfs.problem(lambda: gpsfs.Task(fitness=scope["fitness"], **fields)))
    assert re.search(r"<stdin>:3: .*getrefcount", notice)


def test_repeats_are_said_once_and_a_long_list_is_cut():
    repeated = [Obstacle(Place("a.py", line), Words("this", "that")) for line in (9, 1, 5)]
    others = [Obstacle(Place("b.py", line), Words(f"no. {line}", "that")) for line in range(30)]
    lines = listing(repeated + others)
    assert lines[1] == "  a.py:1: this; that (also lines 5, 9)"
    assert lines[-1] == "  and 11 more"
