"""Bounds on a formula's value in floating point, by interval arithmetic."""

from typing import NamedTuple

import numpy as np

from tests.oracles.trees import evaluate

# The 4 ulp that tests/jit allows an elementary function, and one for NumPy's own.
SLACK = 5 * 2.0**-52
SMALLEST_FLOAT = 5e-324


class Interval(NamedTuple):
    """The least and the greatest value, at each of many points."""

    low: np.ndarray
    high: np.ndarray


UNKNOWN = Interval(-np.inf, np.inf)


def _exactly(value):
    return Interval(value, value)


def _where(condition, chosen, otherwise):
    """As `numpy.where`, for intervals."""
    low = np.where(condition, chosen.low, otherwise.low)
    high = np.where(condition, chosen.high, otherwise.high)
    return Interval(low, high)


def _hull(*values):
    """What holds all values and their rounding. Of infinity and NaN, nothing is claimed."""
    low = np.min(values, axis=0)
    high = np.max(values, axis=0)
    low = low - abs(low) * SLACK - SMALLEST_FLOAT
    high = high + abs(high) * SLACK + SMALLEST_FLOAT
    return _where(np.isfinite(high - low), Interval(low, high), UNKNOWN)


def _arithmetic(operation):
    """It is rounded correctly, and so gives one value for operands that are known exactly."""

    def apply(a, b):
        corners = [operation(x, y) for x in a for y in b]
        is_exact = (a.low == a.high) & (b.low == b.high) & np.isfinite(corners[0])
        return _where(is_exact, _exactly(corners[0]), _hull(*corners))

    return apply


def _protected(operand, at_zero, result):
    """The result of a function that gives `at_zero` for an operand of 0, and is unbounded near it."""
    is_zero = (operand.low == 0) & (operand.high == 0)
    may_be_zero = (operand.low <= 0) & (operand.high >= 0)
    return _where(is_zero, _exactly(at_zero), _where(may_be_zero, UNKNOWN, result))


def _wave(function):
    """The sine or the cosine, whose slope is at most 1."""

    def apply(a):
        width = a.high - a.low
        return _hull(function(a.low) - width, function(a.low) + width)

    return apply


FUNCTIONS = {
    "+": _arithmetic(np.add),
    "-": _arithmetic(np.subtract),
    "*": _arithmetic(np.multiply),
    "/": lambda a, b: _protected(b, 1.0, _arithmetic(np.divide)(a, b)),
    "sin": _wave(np.sin),
    "cos": _wave(np.cos),
    "exp": lambda a: _hull(*np.exp(a)),
    "rlog": lambda a: _protected(a, 0.0, _hull(*np.log(np.abs(a)))),
}


def enclose(tree, xs):
    """The least and the greatest value of a parsed tree at each of `xs`."""

    def constant(text):
        return _exactly(np.full(len(xs), float(text)))

    with np.errstate(all="ignore"):
        return evaluate(tree, FUNCTIONS, {"X": _exactly(xs)}, constant=constant)
