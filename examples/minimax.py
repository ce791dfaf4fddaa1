"""A cheap formula for a costly function, judged by its largest error from 0 to `end`."""

import math
from typing import Literal

import numpy as np

import gpsfs


@gpsfs.primitive("+", commutative=True, associative=True)
def add(a: float, b: float) -> float:
    return a + b


@gpsfs.primitive("*", commutative=True, associative=True)
def multiply(a: float, b: float) -> float:
    return a * b


@gpsfs.primitive("/")
def divide(a: float, b: float) -> float:
    return a / b if b != 0 else math.inf


def largest_error(program, data):
    inputs, wanted = data
    return np.max(np.abs(program.map(inputs) - wanted))


@gpsfs.problem
def minimax(
    function: Literal["erf", "atan", "tanh", "log1p"] = "erf",
    end: float = 3.0,
    tolerance: float = 1e-4,
):
    x = np.linspace(0, end, 64)
    wanted = np.array([getattr(math, function)(each) for each in x])
    return gpsfs.Task(
        inputs={"x": float},
        returns=float,
        primitives=[add, multiply, divide, gpsfs.Uniform(-10, 10)],
        fitness=largest_error,
        data=(x.reshape(-1, 1), wanted),
        solved=lambda error, hits: error <= tolerance,
    )
