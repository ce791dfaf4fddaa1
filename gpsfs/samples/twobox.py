"""Koza's two boxes: the difference of their volumes."""

from typing import Annotated, Any

import numpy as np

from gpsfs.compiler.definition import problem
from gpsfs.compiler.task import Adf, Task, primitive
from gpsfs.jit.policy import Array

CASES = 10


@primitive("*")
def multiply(a: float, b: float) -> float:
    return a * b


@primitive("/")
def divide(a: float, b: float) -> float:
    return a / b if b != 0 else 1.0


@primitive("+")
def add(a: float, b: float) -> float:
    return a + b


@primitive("-")
def subtract(a: float, b: float) -> float:
    return a - b


def summed_error(program: Any, data: tuple[Array, Array], errors: Array) -> tuple[float, int]:
    sides, wanted = data
    total, hits = 0.0, 0
    for case, output in enumerate(program.map(sides)):
        error = abs(output - wanted[case])
        total, hits = total + error, hits + (error < 0.01)
        if len(errors):
            errors[case] = error
    return total, hits


@problem
def twobox(
    seed: int, use_adfs: Annotated[bool, "Evolve a function of three arguments too."] = True
) -> Task:
    sides = np.random.default_rng(seed).integers(1, 11, (CASES, 6)).astype(float)
    arithmetic = [multiply, divide, add, subtract]
    adfs = [Adf("ADF0", [float] * 3, float, arithmetic)] if use_adfs else []
    return Task(
        primitives=[*arithmetic, *adfs],
        inputs=dict.fromkeys(["L0", "W0", "H0", "L1", "W1", "H1"], float),
        returns=float,
        fitness=summed_error,
        data=(sides, sides[:, :3].prod(axis=1) - sides[:, 3:].prod(axis=1)),
        fitness_cases=CASES,
        solved=lambda standardized, hits: hits == CASES,
    )
