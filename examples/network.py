"""A small neural network for a wavy surface. Its neurons, its wiring and its weights all evolve."""

import math
from typing import NewType

import numpy as np

import gpsfs

Weight = NewType("Weight", float)
Signal = NewType("Signal", float)  # an input, or a neuron's output
Sum = NewType("Sum", float)  # of weighted signals and biases


def bias(weight: Weight) -> Sum:
    return weight


def link(weight: Weight, signal: Signal) -> Sum:
    return weight * signal


@gpsfs.primitive("+", commutative=True, associative=True)
def add(a: Sum, b: Sum) -> Sum:
    return a + b


def neuron(total: Sum) -> Signal:
    return total / math.sqrt(1 + total * total)  # shaped like tanh, and quicker


def rms_error(program, data):
    points, wanted = data
    return np.sqrt(np.mean((program.map(points) - wanted) ** 2))


@gpsfs.problem
def network(slant: float = 1.0, tolerance: float = 0.01):
    grid = np.linspace(-1, 1, 6)
    x = np.repeat(grid, len(grid))
    y = np.tile(grid, len(grid))
    return gpsfs.Task(
        inputs={"x": Signal, "y": Signal},
        returns=Sum,
        primitives=[bias, link, add, neuron, gpsfs.Uniform(-4, 4, Weight)],
        fitness=rms_error,
        data=(np.column_stack([x, y]), np.sin(2 * x + slant * y + 0.5)),
        solved=lambda error, hits: error <= tolerance,
    )
