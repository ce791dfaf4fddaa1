"""sin, cos, exp, log and tanh on lanes, good to a few ulp. numba's own don't vectorise."""

import math

from gpsfs.jit.lanes import (
    Lanes,
    exponent_of,
    fused,
    magnitude,
    nearest,
    negated_if_odd,
    power_of_two,
    spread,
    where,
)
from gpsfs.jit.policy import inlined

LARGEST_ANGLE = 1e13  # beyond it, three parts of pi no longer reduce an angle exactly
_PI = (math.pi, 1.2246467991473532e-16, -2.9947698097183397e-33)
_LN2 = (math.log(2), 2.3190468138462996e-17)


def _economised(series: list[float], reach: float, terms: int) -> tuple[float, ...]:
    """Fewer terms that are as good from 0 to `reach`: the highest are traded for lower ones,
    by subtracting the Chebyshev polynomial of their degree."""
    while (degree := len(series) - 1) >= terms:
        series = [
            series[k]
            - series[0]
            * (-reach / 4) ** k
            * math.comb(2 * degree - k, k)
            * 2
            * degree
            / (2 * degree - k)
            for k in range(1, degree + 1)
        ]
    return tuple(series)


# Taylor series, highest power first.
_SINE = _economised([(-1) ** k / math.factorial(2 * k + 1) for k in range(11, 0, -1)], 2.49, 8)
_EXPONENTIAL = tuple(1 / math.factorial(k) for k in range(13, -1, -1))
_EXPONENTIAL_LESS_ONE = _EXPONENTIAL[:-1]
_LOGARITHM = _economised([2 / (2 * k + 1) for k in range(11, 0, -1)], 0.0295, 7)


@inlined
def _horner(x: Lanes, coefficients: tuple[float, ...]) -> Lanes:
    total = spread(coefficients[0])
    for index in range(1, len(coefficients)):
        total = total * x + coefficients[index]
    return total


@inlined
def _shifted_sine(x: Lanes, shift: float) -> Lanes:
    """sin(x + shift * pi)."""
    turns = nearest(x * (1 / math.pi) + shift)
    back = shift - turns
    rest = fused(back, _PI[2], fused(back, _PI[1], fused(back, _PI[0], x)))
    rest = negated_if_odd(rest, turns)
    square = rest * rest
    return rest + rest * square * _horner(square, _SINE)


@inlined
def sine(x: Lanes) -> Lanes:
    return _shifted_sine(x, 0.0)


@inlined
def cosine(x: Lanes) -> Lanes:
    return _shifted_sine(x, 0.5)


@inlined
def exponential(x: Lanes) -> Lanes:
    x = where(x > 750.0, 750.0, where(x < -750.0, -750.0, x))
    doublings = nearest(x * (1 / _LN2[0]))
    rest = fused(doublings, -_LN2[1], fused(doublings, -_LN2[0], x))
    half = nearest(doublings * 0.5)  # in two steps, so that the result can overflow or vanish
    return _horner(rest, _EXPONENTIAL) * power_of_two(half) * power_of_two(doublings - half)


@inlined
def logarithm(x: Lanes) -> Lanes:
    """Of positive numbers; infinity and NaN are returned as they are."""
    is_small = x < 1.0  # it is moved away from both ends of the range
    shift, centred = where(is_small, 64.0, -64.0), x * where(is_small, 2.0**64, 2.0**-64)
    exponent = exponent_of(centred * math.sqrt(2))
    mantissa = centred * power_of_two(0.0 - exponent)
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    square, doublings = ratio * ratio, exponent - shift
    series = ratio * square * _horner(square, _LOGARITHM) + doublings * _LN2[1]
    return where(x < math.inf, fused(doublings, _LN2[0], 2.0 * ratio + series), x)


@inlined
def hyperbolic_tangent(x: Lanes) -> Lanes:
    double = where(x > 20.0, 40.0, 2.0 * x)
    near_zero = double * _horner(double, _EXPONENTIAL_LESS_ONE)
    rise = where(magnitude(double) < 0.34, near_zero, exponential(double) - 1.0)
    return rise / (rise + 2.0)
