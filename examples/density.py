"""A fitness that calls SciPy: find a function whose integral from 0 to t is t^3 + t."""

from scipy.integrate import quad

import gpsfs


@gpsfs.primitive("+")
def add(a: float, b: float) -> float:
    return a + b


@gpsfs.primitive("*")
def multiply(a: float, b: float) -> float:
    return a * b


def integral_error(program):
    return sum(abs(quad(program, 0, t)[0] - (t**3 + t)) for t in (0.5, 1.0, 1.5, 2.0))


@gpsfs.problem
def density(tolerance: float = 0.01):
    return gpsfs.Task(
        inputs={"x": float},
        returns=float,
        primitives=[add, multiply, gpsfs.Uniform(-2, 2)],
        fitness=integral_error,
        solved=lambda error, hits: error <= tolerance,
    )
