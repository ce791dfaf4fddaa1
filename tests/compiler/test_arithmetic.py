"""Compiled code against Python itself, for many operations on values at the edges.

Each operation is an expression, in which a letter stands for an operand. Few primitives compile
fast, so one primitive holds many operations, and its first argument says which one is meant. Each
case is a tree that calls such a primitive on constants, and turns the result into its hits.
"""

import itertools
import math
import random
import re

import numba
import numpy as np

import gpsfs
from gpsfs.compiler.interpreter.evaluation import FitnessRunner
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Scores
from gpsfs.gp.sexpr import read_individual

DRAW = random.Random(1)
FLOATS = [0.0, -0.0, 0.5, -0.5, 1.0, -1.0, 2.0, 2.5, -3.0, 2.675, 0.1, 10.0, 800.0, -800.0, 5e-324]
FLOATS += [2.0**53, 2.0**63, -(2.0**63), 1e19, 1e308, -1e308, math.inf, -math.inf, math.nan]
FLOATS += [DRAW.uniform(-9, 9) for _ in range(8)]
SMALL_INTS = [0, 1, -1, 2, -2, 3, -7, 10, 62, 63, 64, 65]
INTS = [*SMALL_INTS, 2**32, 2**53 + 1, 2**62, 2**63 - 1, -(2**63)]
BOOLS = [False, True]

# The values of each operand, by its letter.
VALUES = {"x": FLOATS, "y": FLOATS, "i": INTS, "j": INTS, "n": SMALL_INTS, "p": BOOLS, "q": BOOLS}
# A capital is an index into an array of the same values, and so stands for one of NumPy's scalars.
LOOK_UPS = {"X": "FLOATS[X]", "I": "INTS[I]", "P": "BOOLS[P]", "Q": "BOOLS[Q]"}
# Every primitive takes all the operands. Those that an operation does not use get these values.
DEFAULTS = {letter: values[0] for letter, values in VALUES.items()} | dict.fromkeys(LOOK_UPS, 0)

MATH = "acos acosh asin asinh atan atanh cos cosh degrees erf erfc exp expm1 fabs log log10 log1p log2 radians sin sinh sqrt tan tanh"
FLOAT_OPERATIONS = [f"math.{name}(x)" for name in MATH.split()]
FLOAT_OPERATIONS += [f"math.{name}(x, y)" for name in ("pow", "atan2", "copysign", "hypot")]
FLOAT_OPERATIONS += ["x / y", "x // y", "x % y", "x ** y", "i / j", "i * x", "x // i"]
FLOAT_OPERATIONS += ["x ** 2", "x ** 0.5", "x ** -1", "x ** n", "2 ** x", "i ** -1"]
FLOAT_OPERATIONS += ["min(x, y)", "max(x, y)", "max(x, y, 1)", "min([x, y])", "max((x, y))"]
FLOAT_OPERATIONS += ["abs(x)", "-x", "round(x, 2)", "round(x, n)", "divmod(x, y)[1]"]
FLOAT_OPERATIONS += ["math.ldexp(x, i)", "math.log(i)"]
FLOAT_OPERATIONS += ["X / y", "X % y", "X ** y", "I / j", "max(X, y)", "round(X, 2)"]


def numba_has_exp2():
    """The oldest releases that gpsfs admits do not."""
    try:
        numba.njit("f8(f8)")(lambda x: math.exp2(x))
    except numba.TypingError:
        return False
    return True


if numba_has_exp2():
    FLOAT_OPERATIONS.append("math.exp2(x)")

INT_OPERATIONS = ["i + j", "i - j", "i * j", "i // j", "i % j", "i & j", "i ^ j", "i * j // 3"]
INT_OPERATIONS += ["i ** n", "pow(i, n)", "i << n", "i >> j", "-i", "~i", "abs(i)"]
INT_OPERATIONS += ["int(x)", "round(x)", "math.floor(x)", "math.ceil(x)", "math.trunc(x)"]
INT_OPERATIONS += ["math.floor(i)", "round(i)", "math.gcd(i, j)", "divmod(i, j)[0]"]
INT_OPERATIONS += ["sum([i, j])", "max(i, j)", "(1, 2, 3)[n]"]
INT_OPERATIONS += ["p + q", "p - q", "-p", "p * i", "p // q", "p ** q", "p << n", "abs(p)"]
INT_OPERATIONS += ["I + j", "I // j", "I % j", "I ** n", "P + Q", "P + i", "int(X)"]
INT_OPERATIONS += ["INTS[i]", "FLOATS[n] > 0"]

BOOL_OPERATIONS = ["i == x", "i < x", "x >= i", "x != y", "X > i"]
BOOL_OPERATIONS += ["not x", "bool(x)", "bool(i)", "p & q"]

OPERATIONS = {"float": FLOAT_OPERATIONS, "int": INT_OPERATIONS, "bool": BOOL_OPERATIONS}

# It catches the operations' errors, which giving up has to pass by.
PRIMITIVE = """
def inner_{name}(number, {operands}):
{branches}
    return {result_type}(0)

def {name}(number: int, {parameters}) -> {result_type}:
    try:
        return inner_{name}(number, {operands})
    except Exception:
        return {result_type}(77)
"""
SOURCE = """
def of_float(a: float) -> int:
    if math.isnan(a) or math.isinf(a):
        return 1 + (a > 0) + 2 * (a < 0)
    fraction, exponent = math.frexp(abs(a))
    return int(math.copysign(2.0, a)) * (int(fraction * 2.0**53) + 4000 + int(exponent))

def of_bool(a: bool) -> int:
    return 1 if a else 0

def fitness(program):
    try:
        return 0.0, program() % (2**61 - 1)
    except Exception:
        return 1.0, 0
"""


def uses_numpy(expression):
    return any(character.isupper() for character in expression)


def primitive_source(name, result_type, expressions):
    branches = []
    for number, expression in enumerate(expressions):
        looked_up = re.sub(r"\b[XIPQ]\b", lambda match: LOOK_UPS[match[0]], expression)
        branches.append(f"    if number == {number}: return {looked_up}")

    parameters = [f"{letter}: {type(value).__name__}" for letter, value in DEFAULTS.items()]
    return PRIMITIVE.format(
        name=name,
        result_type=result_type,
        branches="\n".join(branches),
        operands=", ".join(DEFAULTS),
        parameters=", ".join(parameters),
    )


def values_of(letter):
    values = VALUES[letter.lower()]
    return range(len(values)) if letter.isupper() else values


def trees_for(name, result_type, expressions):
    """A tree for each expression on each combination of values, by expression and values."""
    trees = {}
    for number, expression in enumerate(expressions):
        names = compile(expression, "", "eval").co_names
        letters = [each for each in names if each in DEFAULTS]
        for values in itertools.product(*map(values_of, letters)):
            operands = DEFAULTS | dict(zip(letters, values, strict=True))
            tree = f"({name} {number} {' '.join(map(str, operands.values()))})"
            trees[expression, values] = (
                tree if result_type == "int" else f"(of_{result_type} {tree})"
            )
    return trees


def primitives_fitness_and_cases():
    scope = {
        "__name__": "operations",
        "math": math,
        "FLOATS": np.array(FLOATS),
        "INTS": np.array(INTS),
        "BOOLS": np.array(BOOLS),
    }
    exec(SOURCE, scope)
    primitives = [scope["of_float"], scope["of_bool"]]
    cases = {}

    # A primitive that can meet NumPy's scalars is compiled by other rules, so it is one apart.
    for result_type, with_numpy in itertools.product(OPERATIONS, [False, True]):
        expressions = [each for each in OPERATIONS[result_type] if uses_numpy(each) == with_numpy]
        name = f"f{len(primitives)}"
        exec(primitive_source(name, result_type, expressions), scope)
        primitives.append(scope[name])
        cases |= trees_for(name, result_type, expressions)

    integers = sorted({*INTS, *range(100)})
    primitives += [gpsfs.Choice(FLOATS), gpsfs.Choice(integers), gpsfs.Choice(BOOLS)]
    return primitives, scope["fitness"], cases


def problem_of(primitives, fitness, compiled):
    task = gpsfs.Task(primitives=primitives, returns=int, fitness=fitness, compile=compiled)
    return gpsfs.problem(lambda: task)({}, 1)


def outcomes(problem, population):
    count = len(population.spans)
    scores = Scores.empty(count)
    with np.errstate(all="ignore"):
        problem.evaluator()(population, np.arange(count), scores)
    return list(zip(scores.standardized.tolist(), scores.hits.tolist(), strict=True))


def test_each_operation_gives_what_python_gives(monkeypatch):
    primitives, fitness, cases = primitives_fitness_and_cases()
    as_python = problem_of(primitives, fitness, compiled=False)
    compiled = problem_of(primitives, fitness, compiled=True)
    assert compiled.notices() == ["the problem runs compiled"]

    individuals = [read_individual(as_python.language, [tree]) for tree in cases.values()]
    population = Population.joined(individuals)
    expected = outcomes(as_python, population)

    run_again = []
    score_from_python = FitnessRunner.score_from_python

    def counting(runner, population, individuals, *rest):
        run_again.extend(individuals)
        score_from_python(runner, population, individuals, *rest)

    monkeypatch.setattr(FitnessRunner, "score_from_python", counting)
    found = outcomes(compiled, population)

    differences = {}
    for (expression, values), pythons, ours in zip(cases, expected, found, strict=True):
        if pythons != ours:
            differences.setdefault(expression, []).append((values, pythons, ours))
    assert not differences
    assert 0 < len(run_again) < len(cases) / 4  # or Python would only be compared with itself
