"""Run folders hold digests of users' problems, so those must outlast any change within gpsfs.

The digests below are what gpsfs 0.2.0 gives. Never replace one: its users' runs would be taken for
edited. If a class has moved or has another name, mend gpsfs/compiler/user_code/recorded_names.py.
"""

import sys

import pytest

import gpsfs
from gpsfs.compiler.user_code.fingerprint import data_fingerprint, fingerprint

NOTEBOOK = """
import numpy as np
from gpsfs import Adf, Choice, Constant, Fitting, InputError, Language, Primitive, Problem, Task
from gpsfs import Tree, Uniform, primitive, problem

CONSTANTS = [Uniform(-1, 1), Choice([0.5, 2.0])]
TARGETS = np.array([1.0, 2.5])
LANGUAGE = Language(
    [Primitive("+", "n", ("n", "n")), Primitive("c", "n", constant=Constant(0, 1))],
    [Tree("TREE", "n", ("+", "c"))],
)

@primitive("+", parameter=True)
def add(a: float, b: float) -> float:
    return a + b

def error(program, scale):
    return scale * abs(program() - TARGETS).sum()

@problem
def as_function(scale: int = 3):
    if scale < 0:
        raise InputError("negative")
    adf = Adf("ADF0", [float], float, [add])
    return Task(primitives=[add, adf, *CONSTANTS], returns=float, fitness=error, data=scale)

class NoFitting(Fitting):
    def evaluate(self, trial):
        pass

class AsClass(Problem):
    language = LANGUAGE
    others = (as_function, NoFitting)

    def evaluator(self):
        def evaluate(population, individuals, scores):
            scores.standardized[individuals] = 1
        return evaluate
"""
PUBLIC_NAMES = """
    evaluate export load predict read_result report resume run run_seeds run_study InputError
    UserCodeError Fitting Constant Language Primitive Tree Description Problem Table problem Adf
    Choice Task Uniform primitive RunConfig Progress Result
"""


def from_notebook(name):
    scope = {"__name__": "__main__"}
    exec(compile(NOTEBOOK, "<cell 1>", "exec"), scope)
    return scope[name]


def test_the_public_classes_and_functions():
    public = [getattr(gpsfs, name) for name in PUBLIC_NAMES.split()]
    assert fingerprint(public)[:16] == "742f01dff7354a3b"


def test_the_declarations_of_a_task():
    adf = gpsfs.Adf("ADF0", [float], float, from_notebook("CONSTANTS"))
    task = gpsfs.Task(primitives=[adf], returns=float, fitness=abs)
    assert fingerprint([task, gpsfs.problem(abs)])[:16] == "9593068d3298ef55"


def test_a_language():
    assert fingerprint(from_notebook("LANGUAGE"))[:16] == "5df37870f43fd92b"


def test_the_data_of_a_task():
    keys = {"problem": from_notebook("as_function"), "pop_size": 10, "max_generations": 1}
    problem = gpsfs.load(keys).make_problem()
    assert data_fingerprint(problem)[:16] == "3b7b78cb7fd986fb"


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="each Python has its own bytecode")
@pytest.mark.parametrize(
    ("name", "digest"), [("as_function", "7fdda0ba8e4c527a"), ("AsClass", "2db924859a0a00f4")]
)
def test_a_problem_that_is_passed_from_python(name, digest):
    assert fingerprint(from_notebook(name))[:16] == digest
