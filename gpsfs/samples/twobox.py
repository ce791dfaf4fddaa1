"""Koza's two boxes: find the difference of their volumes, L0*W0*H0 - L1*W1*H1, from ten cases.

The same product occurs twice, so an ADF of three arguments can compute both volumes.

`program` is an evolved individual, and `program.map(sides)` gives its output for each row of sides.
"""

from typing import Annotated, Any

import numpy as np

from gpsfs.compiler.definition import problem
from gpsfs.compiler.task import Adf, PrimitiveLike, Task, primitive
from gpsfs.jit.policy import Array

SIDES = ("L0", "W0", "H0", "L1", "W1", "H1")
LONGEST_SIDE = 10
CASES = 10
HIT_RADIUS = 0.01


@primitive("*", commutative=True, associative=True)
def multiply(a: float, b: float) -> float:
    """The product."""
    return a * b


@primitive("/")
def divide(a: float, b: float) -> float:
    """Koza's protected division, which gives 1 for a divisor of 0."""
    return a / b if b != 0 else 1.0


@primitive("+", commutative=True, associative=True)
def add(a: float, b: float) -> float:
    """The sum."""
    return a + b


@primitive("-")
def subtract(a: float, b: float) -> float:
    """The difference."""
    return a - b


def summed_error(program: Any, data: tuple[Array, Array], errors: Array) -> tuple[float, int]:
    """The fitness: the sum of the absolute errors, and the hits.

    It also fills `errors` with each case's error, unless selection has no use for them and the
    array is empty.
    """
    sides, differences = data
    total_error = 0.0
    hits = 0
    for case, output in enumerate(program.map(sides)):
        error = abs(output - differences[case])
        total_error += error
        if error < HIT_RADIUS:
            hits += 1
        if len(errors) > 0:
            errors[case] = error
    return total_error, hits


@problem
def twobox(
    seed: int, use_adfs: Annotated[bool, "Evolve a function of three arguments too."] = True
) -> Task:
    """The task, whose cases are boxes with whole sides that are drawn by the run's seed."""
    rng = np.random.default_rng(seed)
    sides = rng.integers(1, LONGEST_SIDE + 1, size=(CASES, len(SIDES))).astype(float)
    first_volumes = sides[:, :3].prod(axis=1)
    second_volumes = sides[:, 3:].prod(axis=1)

    arithmetic: list[PrimitiveLike] = [multiply, divide, add, subtract]
    primitives = list(arithmetic)
    if use_adfs:
        adf0 = Adf("ADF0", arguments=[float, float, float], returns=float, primitives=arithmetic)
        primitives.append(adf0)

    return Task(
        primitives=primitives,
        inputs=dict.fromkeys(SIDES, float),
        returns=float,
        fitness=summed_error,
        data=(sides, first_volumes - second_volumes),
        fitness_cases=CASES,
        solved=lambda standardized, hits: hits == CASES,
    )
