"""Compiled code against Python itself, for many operations on values at the edges."""

import itertools
import math
import random
import re

import numpy as np

import gpsfs
from gpsfs.compiler.interpreter.evaluation import Runner
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Scores
from gpsfs.gp.sexpr import read_individual

DRAW = random.Random(1)
FLOATS = [0.0, -0.0, 0.5, -0.5, 1.0, -1.0, 2.0, 2.5, -3.0, 2.675, 0.1, 10.0, 800.0, -800.0, 5e-324]
FLOATS += [2.0**53, 2.0**63, -(2.0**63), 1e19, 1e308, -1e308, math.inf, -math.inf, math.nan]
FLOATS += [DRAW.uniform(-9, 9) for _ in range(8)]
INTS = [0, 1, -1, 2, -2, 3, -7, 10, 62, 63, 64, 65, 2**32, 2**53 + 1, 2**62, 2**63 - 1, -(2**63)]
# By the letter of an operand. Capitals are looked up in an array, and so are NumPy's scalars.
VALUES = {"x": FLOATS, "y": FLOATS, "i": INTS, "j": INTS, "n": INTS[:12], "p": [False, True]}
VALUES["q"] = VALUES["p"]
MATH = "acos acosh asin asinh atan atanh cos cosh degrees erf erfc exp exp2 expm1 fabs log log10 log1p log2 radians sin sinh sqrt tan tanh"
OPERATIONS = {
    float: [
        *(f"math.{name}(x)" for name in MATH.split()),
        *(f"math.{name}(x, y)" for name in ("pow", "atan2", "copysign", "hypot")),
        *(f"x {sign} y" for sign in ("/", "//", "%", "**")),
        *(
            "x ** 2",
            "x ** 0.5",
            "x ** -1",
            "x ** n",
            "2 ** x",
            "i / j",
            "i * x",
            "i ** -1",
            "x // i",
        ),
        *("min(x, y)", "max(x, y)", "max(x, y, 1)", "min([x, y])", "max((x, y))", "abs(x)", "-x"),
        *("round(x, 2)", "round(x, n)", "math.ldexp(x, i)", "math.log(i)", "divmod(x, y)[1]"),
        *("X / y", "X % y", "X ** y", "I / j", "max(X, y)", "round(X, 2)"),
    ],
    int: [
        *(f"i {sign} j" for sign in ("+", "-", "*", "//", "%", "&", "^")),
        *("i ** n", "pow(i, n)", "i << n", "i >> j", "-i", "~i", "abs(i)", "divmod(i, j)[0]"),
        *("int(x)", "round(x)", "math.floor(x)", "math.ceil(x)", "math.trunc(x)", "math.floor(i)"),
        *("round(i)", "math.gcd(i, j)", "sum([i, j])", "max(i, j)", "i * j // 3", "(1, 2, 3)[n]"),
        *("p + q", "p - q", "-p", "p * i", "p // q", "p ** q", "p << n", "abs(p)"),
        *(
            "I + j",
            "I // j",
            "I % j",
            "I ** n",
            "P + Q",
            "P + i",
            "int(X)",
            "INTS[i]",
            "FLOATS[n] > 0",
        ),
    ],
    bool: ["i == x", "i < x", "x >= i", "x != y", "not x", "bool(x)", "bool(i)", "p & q", "X > i"],
}
LOOK_UPS = {"X": "FLOATS[X]", "I": "INTS[I]", "P": "BOOLS[P]", "Q": "BOOLS[Q]"}
UNUSED = {letter: values[0] for letter, values in VALUES.items()} | dict.fromkeys(LOOK_UPS, 0)
PRIMITIVE = """
def inner_{name}(number, {operands}):
{branches}
    return {kind}(0)

def {name}(number: int, {parameters}) -> {kind}:
    try:
        return inner_{name}(number, {operands})
    except Exception:
        return {kind}(77)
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


def letters_in(expression):
    return [name for name in compile(expression, "", "eval").co_names if name.lower() in VALUES]


def primitives_and_cases():
    """Few primitives compile fast, so each has many operations. It catches their errors, which
    giving up has to pass by."""
    scope = {"math": math, "BOOLS": np.array([False, True])}
    scope |= {"FLOATS": np.array(FLOATS), "INTS": np.array(INTS), "__name__": "operations"}
    exec(SOURCE, scope)
    primitives, cases = [scope["of_float"], scope["of_bool"]], {}
    for kind, has_numpy in itertools.product(OPERATIONS, [False, True]):
        name, branches = f"f{len(primitives)}", ""
        for number, expression in enumerate(OPERATIONS[kind]):
            if any(map(str.isupper, expression)) != has_numpy:
                continue
            looked_up = re.sub(r"\b[XIPQ]\b", lambda match: LOOK_UPS[match[0]], expression)
            branches += f"    if number == {number}: return {looked_up}\n"
            letters = letters_in(expression)
            choices = [range(len(VALUES[a.lower()])) if a.isupper() else VALUES[a] for a in letters]
            for values in itertools.product(*choices):
                operands = UNUSED | dict(zip(letters, values, strict=True))
                tree = f"({name} {number} {' '.join(map(str, operands.values()))})"
                cases[expression, values] = tree if kind is int else f"(of_{kind.__name__} {tree})"
        parameters = ", ".join(f"{a}: {type(value).__name__}" for a, value in UNUSED.items())
        words = {"kind": kind.__name__, "operands": ", ".join(UNUSED), "parameters": parameters}
        exec(PRIMITIVE.format(name=name, branches=branches, **words), scope)
        primitives.append(scope[name])
    constants = [FLOATS, sorted({*INTS, *range(100)}), [False, True]]
    return [*primitives, *map(gpsfs.Choice, constants)], scope["fitness"], cases


def problem_of(task):
    return lambda: task


def test_each_operation_gives_what_python_gives(monkeypatch):
    primitives, fitness, cases = primitives_and_cases()
    as_python, outcomes = [], []
    score_from_python = Runner.score_from_python

    def counted(runner, population, individuals, *rest):
        as_python.extend(individuals)
        score_from_python(runner, population, individuals, *rest)

    monkeypatch.setattr(Runner, "score_from_python", counted)
    for compiled in (False, True):
        as_python.clear()
        task = gpsfs.Task(primitives=primitives, returns=int, fitness=fitness, compile=compiled)
        problem = gpsfs.problem(problem_of(task))({}, 1)
        assert not compiled or problem.notices() == ["the problem runs compiled"]
        if not outcomes:
            trees = [read_individual(problem.language, [tree]) for tree in cases.values()]
        scores = Scores.empty(len(cases))
        with np.errstate(all="ignore"):
            problem.evaluator()(Population.joined(trees), np.arange(len(cases)), scores)
        outcomes.append(list(zip(scores.standardized.tolist(), scores.hits.tolist(), strict=True)))
    different = {}
    for (expression, values), python, compiled in zip(cases, *outcomes, strict=True):
        if python != compiled:
            different.setdefault(expression, []).append((values, python, compiled))
    assert not different
    assert len(as_python) < len(cases) / 4  # or Python would only be compared with itself
