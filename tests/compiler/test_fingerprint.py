"""A problem that is passed from Python: every edit is noticed, and nothing else."""

import os
import subprocess
import sys

import pytest

import gpsfs
from gpsfs.compiler.user_code.fingerprint import fingerprint
from tests.support import ROOT, write

# A notebook's cell with many kinds of value. Each number from 101 to 131 marks a place to edit.
CELL = """
import collections, dataclasses, enum, fractions, functools, itertools, logging, threading, typing
import numba, numpy as np, gpsfs
from scipy.interpolate import CubicSpline
from math import sin as wave
from random import random as draw

LONG = np.arange(5000.0); LONG[2500] = 101
MASKED = np.ma.masked_less([0.0, 500.0], 1)
BOXED = np.array([None] * 5000); BOXED[2500] = 102
ROWS = [[0.5] * 5000, {"deep": [103]}]
WORDS = {"ant", "bee", "cat", "104"}
SPLINE = CubicSpline([0, 1, 2], [0, 1, 105])
SETTINGS = {"goal": 106, "calls": 0}
MEMO, LOG, CALLS, TICKS, SEEN = {0: 107}, [], 0, itertools.count(), collections.Counter()
LOCK, LOGGER = threading.Lock(), logging.getLogger("mine")
RNG = np.random.default_rng(108)
Level = typing.NewType("Level", int)
class Colour(enum.Enum): RED, GREEN, BLUE = 1, 109, 3
COLOURS = set(Colour)

class Base:
    offset = 110
    def shift(self): return self.offset + 111

class Model(Base):
    def __init__(self, weight): self.weight, self.calls, self.log = weight, 0, []
    def count(self):
        self.calls += 1
        self.log.append(self.calls)
    def __call__(self): self.count(); return self.shift() * self.twice * self.cached
    def decay(self): self.weight *= 0.5
    @property
    def twice(self): return 112
    @functools.cached_property
    def cached(self): return 113
    @staticmethod
    def unit(): return 114

@dataclasses.dataclass(slots=True)
class Point:
    x: float
    y: float = 115

class Link:
    def __init__(self, rest): self.rest = rest

MODEL, POINT = Model(116), Point(117)
CHAIN = functools.reduce(lambda rest, _: Link(rest), range(3), 118)

def counted(scale):
    calls = 0
    def inner(default=119, *, keyword=120, cache={}):
        nonlocal calls
        calls += 1
        cache[calls] = scale
    return inner

closure = counted(121)
half = functools.partial(max, fractions.Fraction(1, 122))
vectorized = np.vectorize(lambda a: a + 123)

@functools.cache
def remembered(a): return a + 124

@numba.njit
def jitted(a): return a + 125

@gpsfs.primitive("126")
def add(a: float, b: float) -> float:
    return a + b + 127 + ("a" in {"a", "b", "c", "128"})

def fitness(program):
    global CALLS, LAST
    CALLS += 1
    LAST = program(1.0)
    SETTINGS["calls"] += 1
    MEMO[CALLS] = LAST
    SEEN[LAST] += 1
    LOG.append(next(TICKS))
    MODEL(), closure(), half(1), remembered(CALLS), vectorized(1), SPLINE(1), wave(draw())
    MASKED.filled(), LONG, BOXED, ROWS, WORDS, LOCK, LOGGER, Level, COLOURS, POINT, CHAIN, jitted
    return abs(LAST - 129)

@gpsfs.problem
def mine(size: int = 130):
    RNG.random()
    return gpsfs.Task(primitives=[add, gpsfs.Uniform(0, 131)], inputs={"x": float}, returns=float, fitness=fitness, compile=False)

class Lower(gpsfs.Problem):
    made = 0
    def evaluator(self):
        Lower.made += 1
        return mine.function
"""


def defined(cell, name="mine", file="<cell 1>", module="__main__"):
    """Run a cell, and return what it defines under a name."""
    scope = {"__name__": module} if module else {}
    exec(compile(cell, file, "exec"), scope)
    return scope[name]


@pytest.mark.parametrize("name", ["mine", "Lower"])
def test_every_edit_changes_it(name):
    edits = [(str(number), str(number + 100)) for number in range(101, 132)]
    edits += [("sin as", "cos as"), ("b: float", "b: int"), ('"Level", int', '"Level", bool')]
    original = fingerprint(defined(CELL, name))
    for old, new in edits:
        assert fingerprint(defined(CELL.replace(old, new), name)) != original, old


@pytest.mark.parametrize("name", ["mine", "Lower"])
def test_it_is_the_same_wherever_the_code_stands(name):
    moved = defined("\n\n# a note\n" + CELL, name, "/tmp/kernel/77.py", module=None)
    assert fingerprint(defined(CELL, name)) == fingerprint(moved)


def test_it_is_the_same_in_other_processes():
    show = "from gpsfs.compiler.user_code.fingerprint import *\nprint(fingerprint(mine), fingerprint(Lower))"
    write("script.py", CELL + show)
    expected = [fingerprint(defined(CELL, name)) for name in ("mine", "Lower")]
    for hash_seed, arguments in (("1", ["script.py"]), ("2", ["-c", "import script"])):
        environment = os.environ | {"PYTHONHASHSEED": hash_seed, "PYTHONPATH": str(ROOT)}
        output = subprocess.check_output([sys.executable, *arguments], env=environment, text=True)
        assert output.split() == expected


def test_running_is_no_edit_but_a_change_in_place_is():
    problem = defined(CELL)
    scope = problem.function.__globals__
    before = fingerprint(problem)
    gpsfs.run({"problem": problem, "pop_size": 5, "max_generations": 1}, workers=1)
    assert scope["CALLS"] > 0
    assert fingerprint(problem) == before

    seen = {before}
    for edit in ("SETTINGS['goal'] = 1", "MODEL.weight = 1", "LONG[7] = 1", "ROWS[0].pop()"):
        exec(edit, scope)
        assert fingerprint(problem) not in seen, edit
        seen.add(fingerprint(problem))


def test_a_module_that_a_function_imports_counts(monkeypatch):
    monkeypatch.syspath_prepend(".")
    write("late_goal.py", "GOAL = 1")
    problem = defined(CELL.replace("    RNG.random()", "    from late_goal import GOAL"))
    before = fingerprint(problem)
    sys.modules["late_goal"].GOAL = 2
    assert fingerprint(problem) != before
    del sys.modules["late_goal"]


def test_data_frames():
    pytest.importorskip("pandas")
    cell = CELL.replace(
        "LONG = np.arange(5000.0); LONG[2500] = 101",
        "import pandas\nLONG = pandas.DataFrame({'a': np.arange(999.0), 'b': 'text'}); LONG.loc[500, 'a'] = 101",
    )
    original = fingerprint(defined(cell))
    assert fingerprint(defined(cell + "LONG.describe(), LONG.values")) == original
    assert fingerprint(defined(cell.replace("101", "7"))) != original
    assert fingerprint(defined(cell.replace("'b':", "'c':"))) != original


def test_objects_may_be_linked_deeper_than_python_recurses():
    cell = CELL.replace("range(3), 118", "range(3000), 118")
    assert fingerprint(defined(cell)) != fingerprint(defined(CELL))
