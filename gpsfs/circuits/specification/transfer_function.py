"""A target such as `(1 + 318e-6*s) / (1 + 75e-6*s)`, with its gain, phase and group delay."""

import math
from collections import Counter
from functools import reduce
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.goals.goal import Measure
from gpsfs.circuits.specification.expressions import Expression, Operation, parse_expression
from gpsfs.config.errors import quoted
from gpsfs.jit.policy import Array

MAX_ORDER = 40
_NAME = r"[^\W\d]+"
_OUT_OF_RANGE = "its coefficients are too large or too small"


class TransferFunction(NamedTuple):
    """H(s) = factor * Π(s - zero) / Π(s - pole)."""

    factor: float
    zeros: Array
    poles: Array

    @property
    def roots(self) -> Array:
        """The zeros and the poles."""
        return np.concatenate([self.zeros, self.poles])

    def measured(self, measure: Measure, omegas: Array) -> Array:
        """The gain in dB, the phase in degrees and with no jumps, or the group delay."""
        if measure == Measure.GAIN:
            level = 20 * math.log10(abs(self.factor))
        elif measure == Measure.PHASE:
            level = 0.0 if self.factor > 0 else 180.0
        else:
            level = 0.0
        return level + _share(self.zeros, measure, omegas) - _share(self.poles, measure, omegas)


def _share(roots: Array, measure: Measure, omegas: Array) -> Array:
    """The measure of Π(jω - root) at each frequency."""
    real = -roots.real
    imaginary = omegas[:, np.newaxis] - roots.imag
    if measure == Measure.GAIN:
        shares = 20 * np.log10(np.hypot(real, imaginary))
    elif measure == Measure.PHASE:
        # For a root on the right, the plain angle would jump by a turn as ω passes it.
        angles = np.degrees(np.arctan2(imaginary, np.abs(real)))
        half_turns = np.where(roots.imag > 0, -180, 180)  # which cancel in a conjugate pair
        shares = np.where(real < 0, half_turns - angles, angles)
    else:
        shares = -real / (real**2 + imaginary**2)
    return np.asarray(shares.sum(axis=1))


class _Fraction(NamedTuple):
    """Two products of polynomials. Only a sum multiplies them out, since that costs digits."""

    factor: float
    above: tuple[Array, ...] = ()  # each has a leading 1, and a degree of 1 or more
    below: tuple[Array, ...] = ()


def parse_transfer_function(text: str) -> TransferFunction:
    """The function of s that a text stands for. A fault raises `ValueError`."""
    with np.errstate(all="ignore"):  # `_checked` finds what has overflowed
        fraction = _evaluate(parse_expression(text, _NAME))
    zeros = _roots(fraction.above)
    poles = _roots(fraction.below)
    if any(root != 0 and not 1e-30 <= abs(root) <= 1e30 for root in zeros + poles):
        raise ValueError("it has a pole or a zero outside the magnitudes 1e-30 to 1e30")
    return TransferFunction(
        fraction.factor,
        zeros=np.array(list((zeros - poles).elements()), complex),
        poles=np.array(list((poles - zeros).elements()), complex),
    )


def _roots(polynomials: tuple[Array, ...]) -> Counter[complex]:
    return Counter(complex(root) for each in polynomials for root in np.roots(each))


def _evaluate(expression: Expression) -> _Fraction:
    if isinstance(expression, Operation):
        left = _evaluate(expression.left)
        return _checked(_combine(expression.operator, left, _evaluate(expression.right)))
    if not isinstance(expression, str):
        return _Fraction(expression)
    if expression.lower() == "s":
        return _Fraction(1.0, above=(np.array([1.0, 0.0]),))
    if expression.lower() in ("pi", "π"):
        return _Fraction(math.pi)
    raise ValueError(
        "expected a number, or a function of s such as 1 / (1 + 75e-6*s); "
        f"{quoted(expression)} is unknown"
    )


def _checked(fraction: _Fraction) -> _Fraction:
    for polynomials in (fraction.above, fraction.below):
        if sum(len(each) - 1 for each in polynomials) > MAX_ORDER:
            raise ValueError(f"its order can be at most {MAX_ORDER}")
        if not all(np.isfinite(each).all() for each in polynomials):
            raise ValueError(_OUT_OF_RANGE)
    if not math.isfinite(fraction.factor):
        raise ValueError(_OUT_OF_RANGE)
    return fraction


def _combine(operator: str, left: _Fraction, right: _Fraction) -> _Fraction:
    if operator == "+":
        return _sum(left, right)
    if operator == "-":
        return _sum(left, right._replace(factor=-right.factor))
    if operator == "*":
        return _product(left, right)
    if operator == "/":
        return _product(left, _inverse(right))
    return _power(left, right)


def _sum(left: _Fraction, right: _Fraction) -> _Fraction:
    first = reduce(np.convolve, left.above + right.below, np.array([left.factor]))
    second = reduce(np.convolve, right.above + left.below, np.array([right.factor]))
    total = np.trim_zeros(np.polyadd(first, second), "f")
    if len(total) == 0:
        return _Fraction(0.0)
    above = (total / total[0],) if len(total) > 1 else ()
    return _Fraction(float(total[0]), above, left.below + right.below)


def _product(left: _Fraction, right: _Fraction) -> _Fraction:
    factor = left.factor * right.factor
    if factor == 0 and left.factor != 0 and right.factor != 0:
        raise ValueError(_OUT_OF_RANGE)
    return _Fraction(factor, left.above + right.above, left.below + right.below)


def _inverse(fraction: _Fraction) -> _Fraction:
    if fraction.factor == 0:
        raise ValueError("it divides by 0")
    return _Fraction(1 / fraction.factor, fraction.below, fraction.above)


def _power(base: _Fraction, exponent: _Fraction) -> _Fraction:
    count = exponent.factor
    if exponent.above or exponent.below or abs(count) > MAX_ORDER:
        raise ValueError(f"an exponent must be a number from -{MAX_ORDER} to {MAX_ORDER}")
    if not count.is_integer():
        if base.above or base.below or base.factor <= 0:
            raise ValueError("only a positive number can have an exponent that is not whole")
        return _Fraction(float(np.power(base.factor, count)))
    repeated = base if count >= 0 else _inverse(base)
    return reduce(_product, [repeated] * int(abs(count)), _Fraction(1.0))
