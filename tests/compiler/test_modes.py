"""A problem scores the same compiled, as Python, and with a Python fitness on compiled programs."""

import math
import random
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numba
import numpy as np
import pytest

import gpsfs
from gpsfs.gp.problem import Scores
from gpsfs.gp.sexpr import read_individual
from tests.support import launch, write

WAYS = {"compiled": "runs compiled", "mixed": "calls compiled", "python": "problem runs as Python"}
ANY_RUN = {"pop_size": 20, "max_generations": 2, "max_nodes": 15, "init.depth": "1-2"}


def in_python(fitness):
    """numba can't compile this wrapper."""

    def wrapper(program, data):
        sys.getrecursionlimit()
        return fitness(program, data)

    return wrapper


def defined(way, fitness, **fields):
    """The definition of a problem that is meant to run in one of the WAYS."""
    fitness = in_python(fitness) if way == "mixed" else fitness
    fields = {"returns": float, "data": 0} | fields
    return gpsfs.problem(lambda: gpsfs.Task(fitness=fitness, compile=way != "python", **fields))


def made(way, fitness, **fields):
    """The problem itself, which does run in that way."""
    problem = defined(way, fitness, **fields)({}, 1)
    assert WAYS[way] in problem.notices()[0]
    return problem


def score(problem, *trees):
    scores = Scores.empty(1)
    problem.evaluator()(read_individual(problem.language, trees), np.arange(1), scores)
    return scores.standardized[0]


def divide(a: float, b: float) -> float:
    try:
        return a / b
    except:  # noqa: E722
        return 1.0


def power(a: float, b: float) -> float:
    return a**b


def whole(a: float) -> int:
    return int(a)


def floor(a: float) -> int:
    return math.floor(a)


def halve(n: int) -> int:
    return n / 2


def square(n: int) -> int:
    try:
        return n * n
    except Exception:
        return 0


def real(n: int) -> float:
    return n


def scaled(a: float) -> float:
    return a * np.float64(1)


# What the fitness does with the program. It is given as data, so that it is compiled only once.
CALL, MAP, CALL_ON_MAP, LENGTH, DIVIDE_IN_TRY, CALL_IN_TRY = range(6)


def by_recipe(program, data):
    recipe, table = data
    if recipe == CALL:
        return abs(program(table[0, 0]))
    if recipe == MAP:
        return abs(program.map(table)[0])
    if recipe == CALL_ON_MAP:
        return abs(program(program.map(table)[0] - 1))
    if recipe == LENGTH:
        return float(len(program))
    try:
        if recipe == DIVIDE_IN_TRY:
            return program(2.0) / table[0, 0]
        return abs(program(0.0))
    except Exception:
        return 5.0


def numbers(way, recipe):
    constants = gpsfs.Choice([0.0, 0.5, -1.0, 3.0, 2.0**40, 1e19, math.inf, math.nan])
    primitives = [divide, power, whole, floor, halve, square, real, scaled, constants]
    primitives.append(gpsfs.Adf("ADF0", [float], float, [divide]))
    data = (recipe, np.zeros((1, 1)))
    return made(way, by_recipe, primitives=primitives, inputs={"x": float}, data=data)


@pytest.mark.filterwarnings("ignore:divide by zero")
@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("recipe", "tree", "expected"),
    [
        (CALL, "(divide 3.0 x)", 1),
        (MAP, "(divide 3.0 x)", 1),
        (CALL_ON_MAP, "(divide 3.0 x)", 1),
        (CALL, "(divide 3.0 (scaled x))", 1),
        (LENGTH, "(divide x (ADF0 x))", 7),
        (DIVIDE_IN_TRY, "x", math.inf),  # NumPy's scalars divide by zero without an error
        (CALL, "(real (whole inf))", math.inf),
        (CALL, "(real (floor nan))", math.inf),
        (CALL_IN_TRY, "(real (floor inf))", 5),
        (CALL_IN_TRY, "(real (whole 1e+19))", 1e19),
        (CALL_IN_TRY, "(real (square (whole 1099511627776.0)))", 2.0**80),
        (CALL, "(real (halve (whole 3.0)))", 1),
        (CALL, "(power 3.0 1e+19)", math.inf),
        (CALL, "(power 0.0 -1.0)", math.inf),
        (CALL, "(power (power -1.0 0.5) 0.0)", 1),
    ],
)
def test_scores(way, recipe, tree, expected):
    assert score(numbers(way, recipe), tree, "(divide ARG0 ARG0)") == expected


@dataclass
class Cart:
    speed: float
    steps: int = 0


def per_speed(cart: Cart) -> float:
    try:
        return 3 / cart.speed
    except Exception:
        return 1.0


def half_step(cart: Cart) -> float:
    cart.steps += 0.5
    return cart.steps


@pytest.mark.parametrize("way", ["compiled", "python"])
def test_fields_of_a_state(way):
    problem = made(
        way,
        lambda program, speeds: program(Cart(speeds[0])),
        primitives=[per_speed, half_step],
        state=Cart,
        data=np.zeros(1),
    )
    assert score(problem, "per_speed") == 1
    assert score(problem, "half_step") == 0.5


def negate(a: float) -> float:
    return -a


ONE_INPUT = {"primitives": [negate], "inputs": {"x": float}}


def test_a_program_is_no_tuple_and_prints_as_its_trees():
    printing = made("mixed", lambda program, _: len(str(program)), **ONE_INPUT)
    assert score(printing, "(negate x)") == len("(negate x)")

    for fitness in (lambda program, _: len(program[0]), lambda program, _: len(list(program))):
        with pytest.raises(Exception, match="TypeError: 'Program' object is not"):
            score(defined("compiled", fitness, **ONE_INPUT)({}, 1), "x")


def test_residuals_get_the_same_program():
    sizes = set()

    def residuals(program, data):
        sizes.add(len(program))
        return [program(1.0)]

    fields = {"primitives": [negate, gpsfs.Uniform(0, 1)], "inputs": {"x": float}}
    problem = defined(
        "python", lambda program, _: 1, residuals=residuals, residual_count=1, **fields
    )
    keys = {"pop_size": 1, "max_generations": 0, "init.individuals": "(negate 0.5)"}
    gpsfs.run(keys | {"problem": problem, "tune.enabled": True})
    assert sizes == {2}


@pytest.mark.parametrize(
    ("fitness", "expected"),
    [
        (lambda program, _: len(f"{program}"), 1),
        (lambda program, _: abs(~(program(1.0) > 0)), 2),
        (lambda program, _: np.ones(1, np.float32)[0] * 0.1, float(np.float32(0.1))),
        (lambda program, _: (np.full(1, 200, np.uint8) * 2)[0], 144),
        (lambda program, _: math.gamma(program(0.5)), math.gamma(0.5)),
    ],
)
def test_what_would_always_differ_runs_as_python(fitness, expected):
    problem = defined("compiled", fitness, **ONE_INPUT)({}, 1)
    assert "These keep the fitness from compiling:" in problem.notices()[0]
    assert "test_modes.py:" in problem.notices()[0]
    assert score(problem, "x") == expected


def sums(program, values):
    return abs(np.sum(values) - values[1:].sum() + values[::2].mean()) * program(1.0)


def test_sums_are_rounded_as_numpys():
    for length in (1, 7, 8, 77, 128, 129, 1000, 20_001):
        values = np.random.default_rng(length).normal(size=length) * 1e6
        assert score(made("compiled", sums, data=values, **ONE_INPUT), "x") == sums(abs, values)


def noise(a: float) -> float:
    return a / 2 + random.random()


def noisy(program, table):
    total = program.map(table)[1] + random.randint(1, 6) + random.uniform(0, 1)
    total += random.gauss(0.0, 1.0) + random.gauss(2, 3) + random.gauss(0.0, 1.0)
    total += random.normalvariate(0.0, 1.0) + random.lognormvariate(0.0, 1.0)
    return abs(total + np.random.random())


def test_random_draws():
    fields = {"primitives": [noise], "inputs": {"x": float}, "data": np.ones((3, 1))}
    compiled = made("compiled", noisy, **fields)
    python = made("python", noisy, **fields)
    for depth in range(20):
        tree = "(noise " * depth + "x" + ")" * depth
        assert score(compiled, tree) == score(python, tree)


@numba.njit
def jitted_noise():
    return np.random.random() + random.random()


def with_jitted_noise(program, data):
    return abs(program(1.0)) + jitted_noise()


def test_the_users_own_numba_function_draws_the_same_on_any_number_of_workers():
    logs = set()
    for way, workers in (("compiled", 1), ("mixed", 1), ("python", 1), ("python", 2)):
        problem = defined(way, with_jitted_noise, **ONE_INPUT)
        keys = ANY_RUN | {"problem": problem, "pop_size": 3}
        result = gpsfs.run(keys, workers=workers, out=f"{way}{workers}")
        logs.add(Path(result.folder, "stats.csv").read_text())
    assert len(logs) == 1


def test_draws_inside_and_outside_numba_are_independent():
    def twice(program, data):
        return abs(jitted_noise() - (np.random.random() + random.random()))

    compiled = defined("compiled", twice, **ONE_INPUT)({}, 1)
    python = defined("python", twice, **ONE_INPUT)({}, 1)
    assert score(compiled, "x") == score(python, "x") > 0


def test_a_generator_inside_an_object_is_refused_once_it_is_drawn_from():
    class Holder:
        generator = np.random.default_rng(1)

    assert score(made("python", lambda *_: len(Holder.__name__), **ONE_INPUT), "x") == 6
    with pytest.raises(Exception, match="random generator that outlives"):
        score(made("python", lambda *_: Holder.generator.random(), **ONE_INPUT), "x")


def test_primitives_see_a_global_that_the_fitness_sets():
    case = np.zeros(1)

    def current() -> float:
        return case[0]

    def fitness(program, data):
        case[0] = 4
        return program()

    assert score(defined("compiled", fitness, primitives=[current])({}, 1), "current") == 4


DEEP = """
from collections.abc import Callable
import gpsfs

def later(value: Callable[[], int]) -> int:
    return 1 + sum([value() for _ in range(1)])

@gpsfs.problem
def deep(compiled: bool = True):
    return gpsfs.Task(primitives=[later], inputs={"n": int}, returns=int, fitness=lambda program: program(0), compile=compiled)
"""


def chain(depth):
    return "(later " * depth + "n" + ")" * depth


@pytest.mark.parametrize("compiled", [True, False])
def test_deep_calls_on_a_small_stack(compiled):
    keys = ANY_RUN | {"problem": write("deep.py", DEEP), "app.compiled": compiled}
    problem = gpsfs.load(keys).make_problem()
    problem.notices()  # the compiler needs more stack
    scores = []

    def score_all():
        for depth in (100, 101, 5900, 6000, 6001):
            scores.append(score(problem, chain(depth)))
            problem.close()

    usual = threading.stack_size(512 << 10)
    thread = threading.Thread(target=score_all)
    thread.start()
    threading.stack_size(usual)
    thread.join()
    assert scores == [100, 101, 5900, 6000, math.inf]


@pytest.mark.parametrize("compiled", [True, False])
def test_deep_calls_in_workers_with_small_stacks(compiled):
    resource = pytest.importorskip("resource")
    write("deep.py", DEEP)
    trees = ", ".join(f"'{chain(depth)}'" for depth in range(5900, 5904))
    keys = f"problem: deep.py\napp.compiled: {compiled}\npop_size: 4\nmax_generations: 0\n"
    write("deep.yaml", keys + f"init.individuals: [{trees}]")

    def shrink():
        resource.setrlimit(resource.RLIMIT_STACK, (1 << 20, 1 << 20))

    process = launch("run", "deep.yaml", "--workers", 2, "--out", "out", preexec_fn=shrink)
    output = process.communicate()[0]
    assert process.returncode == 0, output
    assert gpsfs.read_result("out").best.standardized == 5900


def test_errors_that_the_fitness_catches_do_not_add_up_to_a_depth():
    def fail(value: Callable[[], float]) -> float:
        return value() / 0

    def count(program, data):
        failures = 0
        for _ in range(7000):
            try:
                program(1.0)
            except ZeroDivisionError:
                failures += 1
        return failures

    assert score(made("python", count, primitives=[fail], inputs={"x": float}), "(fail x)") == 7000


def test_data_that_is_drawn_without_a_seed_is_the_same_each_time():
    source = DEEP.replace("import gpsfs", "import gpsfs, random, numpy\nTOP = random.random()")
    source = source.replace(
        "program: program(0)", "program, data: TOP + data, data=numpy.random.random()"
    )
    keys = ANY_RUN | {"problem": write("drawn.py", source), "app.compiled": False}
    first, again, other = (
        gpsfs.evaluate(keys, {"random_seed": seed}, trees="n")["standardized"] for seed in (1, 1, 2)
    )
    assert first == again != other


def test_a_choice_does_not_round_its_values():
    with pytest.raises(gpsfs.InputError, match="values of another"):
        defined("python", abs, primitives=[real, gpsfs.Choice([1, 2.5])])({}, 1)
