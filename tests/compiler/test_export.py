"""An exported module does what the interpreter does, whatever the task is made of."""

import dataclasses
import os
import random
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest

import gpsfs
from gpsfs.compiler.export.module import python_module
from gpsfs.compiler.export.record import RECORD_FILE, read_record
from gpsfs.gp.sexpr import read_individual, show_individual
from tests.support import ROOT, write

HEAD = """
import enum, functools, math, random, xml.dom
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple, NewType
import numpy as np
import gpsfs
"""

# A state that halts and wakes again, lazy arguments, ADFs, and results of the wrong type.
AGENT = """
Level = NewType("Level", int)

@dataclass
class Tally:
    fuel: int
    total: int = 0
    seen: np.ndarray = field(default_factory=lambda: np.arange(3))
    halted: bool = False

def tick(amount: int, tally: Tally) -> int:
    tally.total = (3 * tally.total + amount + tally.seen[1]) % 1009
    tally.fuel -= 1
    tally.halted = tally.fuel <= 0
    return tally.total / 2

def pick(level: Level, low: Callable[[], int], high: Callable[[], int]) -> int:
    return low() if level < 1 else high() + 2 * high()

def rest(tally: Tally, first: Callable[[], int], then: Callable[[], tuple[int, bool]]) -> None:
    tally.total += first() + then()[0] + (type(tally.total) is int)
    tally.halted = tally.halted and tally.total % 2 == 0

def level_of(value: int, pair: tuple[int, bool]) -> Level:
    return Level((value + pair[0] * pair[1]) % 3)

def pair(a: int, done: None) -> tuple[int, bool]:
    return a + 0.5, a % 3

@gpsfs.problem
def agent():
    constants = [gpsfs.Choice(range(-2, 3)), gpsfs.Choice([(1, True), (2, False)])]
    basics = [tick, pick, rest, level_of, pair, *constants]
    inner = gpsfs.Adf("ADF0", [int, Callable[[], int]], int, basics)
    outer = gpsfs.Adf("class", [Callable[[], int]], int, [*basics, inner])
    return gpsfs.Task(primitives=[*basics, inner, outer], inputs={"state": int}, returns=int,
                      state=Tally, fitness=len, compile=False)
"""

# Awkward names, constants of many types, globals, a closure, and draws whose order matters.
VALUES = '''
from helpers import clip as limit

TABLE = np.random.normal(size=(2, 3)).astype("f4")
TABLE[0, 0] = math.inf
EPSILON = 1e-3

class Colour(enum.Enum):
    RED = 1
    BLUE = 2

class Point(NamedTuple):
    x: float

@functools.cache
def softened(a, by=EPSILON):
    return a + by * xml.dom.Node.TEXT_NODE

@gpsfs.primitive("+",
                 commutative=True)
def add(a: float, b: float) -> float:
    return a + b  # a comment

@gpsfs.primitive('"""\\\\')
def larger(a: float, b: float) -> float:
    return limit(a) if a > b else softened(b) + TABLE[1, 2]

def noise(a: float) -> float:
    return a / 2 + random.random()

def root(a: float) -> float:
    return a ** 0.5

def weigh(colour: Colour, text: str, part: Fraction, point: Point) -> float:
    return colour.value + len(text) + part + point.x

@gpsfs.problem
def values(gain: float = 0.25):
    def scale(a: float) -> float:
        text = """two
        lines"""
        return gain * a + len(text)

    choices = [
        gpsfs.Choice(list(Colour)), gpsfs.Choice(["a b", "')", ""]), gpsfs.Choice([Point(0.1)]),
        gpsfs.Choice([Fraction(1, 3), Fraction(2)]), gpsfs.Choice([1, -0.0, math.inf], float),
    ]
    inputs = {"2nd.x": float, "lambda": float, "TABLE": float}
    return gpsfs.Task(primitives=[add, larger, noise, root, weigh, scale, gpsfs.Uniform(-1, 1), *choices],
                      inputs=inputs, returns=float, fitness=len, compile=False)
'''

ONE_PRIMITIVE = """
{before}

def step(a: float) -> float:
    return {result}

@gpsfs.problem
def mine(gain: float = 2.0):
    def times(factor):
        @gpsfs.primitive(f"times{{factor}}")
        def scale(a: float) -> float:
            return factor * a
        return scale

    def fitness(program):
        {fitness}

    return gpsfs.Task(primitives=[step, {more}], inputs={{"x": float}}, returns=float,
                      fitness=fitness, compile=False)
"""


def problem_from(source, **keys):
    write("helpers.py", "def clip(a):\n    return min(a, 5.0)\n")
    keys |= {"problem": write("mine.py", HEAD + source), "pop_size": 1, "max_generations": 0}
    return gpsfs.load(keys).make_problem()


def one_primitive(before="", result="a + 1", more="", fitness="return 1"):
    return ONE_PRIMITIVE.format(before=before, result=result, more=more, fitness=fitness)


def saved_record(problem):
    """The record, after its way through a file."""
    files = problem.describe_front(None, []).files
    return read_record(Path(write(RECORD_FILE, files[RECORD_FILE])))


def imported(source):
    module = ModuleType("exported")
    sys.modules["exported"] = module
    exec(source, vars(module))
    return module


def random_trees(problem, generator, depth):
    """Grown here, so that no kernel has to be compiled."""
    language = problem.language

    def grow(tree, wanted, depth):
        fitting = [each for each in language.members(tree) if each.returns == wanted]
        if depth <= 0:
            fitting = [each for each in fitting if not each.arguments] or fitting
        weights = [1 + 2 * len(each.arguments) for each in fitting]
        (primitive,) = generator.choices(fitting, weights)
        if constant := primitive.constant:
            value = generator.uniform(constant.low, constant.high)
            return constant.show(int(value) if constant.whole else value)
        children = [grow(tree, each, depth - 1) for each in primitive.arguments]
        return f"({primitive.name} {' '.join(children)})" if children else primitive.name

    texts = [grow(tree, tree.returns, generator.randint(0, depth)) for tree in language.trees]
    return show_individual(language, read_individual(language, texts))


def both_ways(problem, record, trees):
    program = problem.program(read_individual(problem.language, trees))
    return program, imported(python_module(record, trees))


def test_a_state_and_lazy_arguments_on_random_trees():
    problem = problem_from(AGENT)
    record = saved_record(problem)
    generator = random.Random(1)
    halted = 0
    for _ in range(200):
        program, module = both_ways(problem, record, random_trees(problem, generator, depth=4))
        fuel = generator.choice([1, 3, 20])
        ours = problem.task.state(fuel)
        theirs = module.Tally(fuel)
        for _ in range(2):  # the second call may start halted
            assert repr(module.program(theirs, 7.5)) == repr(program(ours, 7.5))
            assert (theirs.total, theirs.fuel, theirs.halted) == (
                ours.total,
                ours.fuel,
                ours.halted,
            )
        halted += ours.halted
    assert 30 < halted < 170
    assert dataclasses.is_dataclass(module.Tally)
    assert "import gpsfs" not in record.preamble.source


def test_names_and_constants_on_random_trees():
    problem = problem_from(VALUES)
    record = saved_record(problem)
    assert "copied from the problem" in record.preamble.remark
    assert "return a + b  # a comment" in record.preamble.source
    generator = random.Random(2)
    for _ in range(150):
        program, module = both_ways(problem, record, random_trees(problem, generator, depth=5))
        results = []
        for function in (program, module.program):
            random.seed(3)
            results.append(repr(function(1, -2.5, np.float32(0.1))))
        assert results[0] == results[1]


def test_a_primitive_that_hides_a_built_in_function():
    problem = problem_from(VALUES.replace("root", "min"))
    program, module = both_ways(problem, saved_record(problem), ['("""\\ (min 2nd.x) lambda)'])
    assert "the name min stands for two things" in " ".join(module.__doc__.split())
    assert module.program(49, 0, 0) == program(49, 0, 0) == 5


@pytest.mark.parametrize(
    ("parts", "tree", "expected", "reason"),
    [
        ({"more": "times(gain), times(5)"}, "(times3.0 (times5 x))", 15, "stands for two things"),
        ({"before": "half = lambda a: a / 2", "result": "half(a)"}, "(step x)", 0.5, "no name"),
        ({"before": "import helpers", "result": "helpers.clip(9)"}, "(step x)", 5, "your module"),
        ({"before": "T = np.ones(10_001)", "result": "T[0]"}, "(step x)", 1, "10,000 values"),
        ({"before": "P = np.poly1d([2, 1])", "result": "P(a)"}, "(step x)", 3, "class poly1d"),
        ({"before": "T = [4]", "result": "T[0]", "fitness": "T[0] = 1"}, "(step x)", 4, "changes"),
        (
            {"before": "K = 1\ndef f(k=K): return k\nK = 2", "result": "f()"},
            "(step x)",
            1,
            "default",
        ),
        (
            {"before": "def f(): return len(T)\nT = [f]", "result": "f()"},
            "(step x)",
            1,
            "uses itself",
        ),
    ],
)
def test_what_cannot_be_copied_is_loaded_from_the_file(parts, tree, expected, reason):
    problem = problem_from(one_primitive(**parts), app={"gain": 3})
    module = imported(python_module(saved_record(problem), [tree]))
    assert module.program(1.0) == expected
    assert reason in " ".join(module.__doc__.split())


def test_the_source_is_that_which_ran():
    problem = problem_from(one_primitive())
    write("mine.py", HEAD + one_primitive(result="a + 2"))
    assert imported(python_module(saved_record(problem), ["(step x)"])).program(1.0) == 2


def test_a_problem_from_python_is_copied_or_refused():
    def exported(*primitives):
        task = gpsfs.Task(primitives=primitives, inputs={"x": float}, returns=float, fitness=len)
        problem = gpsfs.problem(lambda: task)({}, 1)
        return python_module(saved_record(problem), ["(step x)"])

    def step(a: float) -> float:
        return a + offset

    offset = 4
    assert imported(exported(step)).program(1.0) == 5

    scope = {}
    exec("def step(a: float) -> float: return a", scope)
    with pytest.raises(gpsfs.InputError, match=r"source of step can't be found.*load_program"):
        exported(scope["step"])


def test_deep_trees_in_a_fresh_interpreter_without_gpsfs():
    before = "def later(value: Callable[[], float]) -> float:\n    return value() + 1"
    problem = problem_from(one_primitive(before=before, more="later"))
    tree = "(later " * 3000 + "(step " * 20_000 + "x" + ")" * 23_000
    write("elsewhere/deep.py", python_module(saved_record(problem), [tree]))
    Path("mine.py").unlink()

    script = "import sys, deep; print(deep.program(0), 'gpsfs' in sys.modules)"
    output = subprocess.check_output(
        [sys.executable, "-c", script], cwd="elsewhere", env=os.environ | {"PYTHONPATH": "."}
    )
    assert output.split() == [b"23000.0", b"False"]
    assert problem.program(read_individual(problem.language, [tree]))(0) == 23_000

    too_deep = "(later " * 6001 + "x" + ")" * 6001
    with pytest.raises(RecursionError, match="6,000"):
        problem.program(read_individual(problem.language, [too_deep]))(0)


@pytest.mark.parametrize(
    "path", sorted((ROOT / "examples").glob("*.py")), ids=lambda path: path.stem
)
def test_the_examples_stand_alone(path):
    if "@gpsfs.problem" not in path.read_text():
        pytest.skip("no task")
    problem = gpsfs.load({"problem": path, "pop_size": 9, "max_generations": 0}).make_problem()
    source = python_module(saved_record(problem), random_trees(problem, random.Random(4), depth=2))
    assert "copied from the problem" in imported(source).__doc__
