"""A test set: fit a curve to 20 noisy points, and score it on 200 that the search never sees."""

import numpy as np

import gpsfs


def multiply_add(a: float, b: float, c: float) -> float:
    return a * b + c


def error(program, rows):
    inputs, wanted = rows
    return np.mean((program.map(inputs) - wanted) ** 2)


@gpsfs.problem
def holdout(noise: float = 0.2):
    x = np.random.uniform(-1, 1, (220, 1))
    y = x[:, 0] ** 3 + x[:, 0] + np.random.normal(0, noise, 220)
    return gpsfs.Task(
        inputs={"x": float},
        returns=float,
        primitives=[multiply_add, gpsfs.Uniform(-1, 1)],
        fitness=error,
        data=(x[:20], y[:20]),
        scores={"test_error": lambda program: error(program, (x[20:], y[20:]))},
    )
