"""Bounds on a formula's value in floating point, by interval arithmetic."""

import numpy as np

from tests.oracles.trees import evaluate

# The 4 ulp that tests/jit allows an elementary function, and one for NumPy's own.
SLACK = 5 * 2.0**-52


def _hull(*values):
    """Where the value may be infinite or NaN, nothing is claimed."""
    low, high = np.min(values, axis=0), np.max(values, axis=0)
    low, high = low - abs(low) * SLACK - 5e-324, high + abs(high) * SLACK + 5e-324
    return _unless(~np.isfinite(high - low), (low, high))


def _unless(is_unknown, interval):
    return np.where(is_unknown, -np.inf, interval[0]), np.where(is_unknown, np.inf, interval[1])


def _arithmetic(operation):
    """It is rounded correctly, and so gives one value for operands that are known exactly."""

    def apply(a, b):
        corners = [operation(x, y) for x in a for y in b]
        is_exact = (a[0] == a[1]) & (b[0] == b[1]) & np.isfinite(corners[0])
        return tuple(np.where(is_exact, corners[0], bound) for bound in _hull(*corners))

    return apply


def _protected(a, at_zero, interval):
    is_zero = (a[0] == 0) & (a[1] == 0)
    bounds = _unless((a[0] <= 0) & (a[1] >= 0), interval)
    return tuple(np.where(is_zero, at_zero, bound) for bound in bounds)


def _wave(function):
    """Its slope is at most 1."""
    return lambda a: _hull(function(a[0]) - (a[1] - a[0]), function(a[0]) + (a[1] - a[0]))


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
    """The least and the greatest value at each of `xs`."""

    def constant(text):
        return (np.full(len(xs), float(text)),) * 2

    with np.errstate(all="ignore"):
        return evaluate(tree, FUNCTIONS, {"X": (xs, xs)}, constant=constant)
