"""The characteristic polynomial of a continued fraction, and rough guesses at its roots."""

import math
from typing import NamedTuple

import numpy as np

from gpsfs.jit.lanes import Complex, Mask, inverse, norm, spread
from gpsfs.jit.policy import Array, helper, inlined

_NUMERATOR, _DENOMINATOR = 0, 1
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


class Polynomials(NamedTuple):
    """Each term's W as a ratio of polynomials, lowest power first."""

    coefficients: Array  # [term, numerator or denominator, power]
    degrees: Array  # [term]: a bound on both degrees
    characteristic: Array

    @classmethod
    def empty(cls, terms: int, max_order: int) -> "Polynomials":
        width = max_order + 3
        return cls(np.empty((terms, 2, width)), np.empty(terms, np.int64), np.empty(width))


@inlined
def expand(terms: Array, count: int, polynomials: Polynomials) -> int:
    """Fill `characteristic` up to a factor and without roots at 0; returns its length."""
    coefficients, degrees, characteristic = polynomials
    for index in range(count):
        term, ratio = terms[index], coefficients[index]
        if term.stiffness > 0:
            ratio[0, 0], ratio[0, 1], ratio[0, 2] = term.stiffness, term.damping, term.inertia
            ratio[1, 0], ratio[1, 1], ratio[1, 2] = 0.0, 1.0, 0.0
            degrees[index] = 1 + (term.inertia > 0)
        else:
            ratio[0, 0], ratio[0, 1] = term.damping, term.inertia
            ratio[1, 0], ratio[1, 1] = 1.0, 0.0
            degrees[index] = term.inertia > 0
    for index in range(count - 1, 0, -1):
        _add_inverse(polynomials, terms[index].parent, index, terms[index].gain)
    product = coefficients[0, _DENOMINATOR]
    length = 0
    for power in range(degrees[0] + 1):
        characteristic[length] = product[power]
        length += (length > 0) | (product[power] != 0)
    return length


@inlined
def _add_inverse(polynomials: Polynomials, parent: int, child: int, gain: float) -> None:
    """N/D += gain * d/n, in place from the highest power down."""
    coefficients, degrees, _ = polynomials
    own, other = coefficients[parent], coefficients[child]
    degree = min(degrees[parent] + degrees[child], coefficients.shape[2] - 1)
    for power in range(degree, -1, -1):
        numerator = denominator = 0.0
        for low in range(max(0, power - degrees[child]), min(power, degrees[parent]) + 1):
            n, d = other[_NUMERATOR, power - low], other[_DENOMINATOR, power - low]
            numerator += own[_NUMERATOR, low] * n + own[_DENOMINATOR, low] * (gain * d)
            denominator += own[_DENOMINATOR, low] * n
        own[_NUMERATOR, power], own[_DENOMINATOR, power] = numerator, denominator
    degrees[parent] = degree


@inlined
def guess_roots(coefficients: Array, count: int, real: Array, imaginary: Array) -> bool:
    """Guess `count` roots from neighbouring coefficients; False if those are out of range.

    A passive circuit's ratios of neighbours rise, but for swaps that mark an oscillating pair.
    """
    if len(coefficients) <= count:
        return False
    index = 0
    while index < count:
        low, middle = coefficients[index], coefficients[index + 1]
        high = coefficients[index + 2] if index + 1 < count else 0.0
        # Unequal guesses, off the axes and off symmetry, let pairs and real roots trade places.
        twist = 1 + 0.0137 * index / count
        if middle * middle < 2 * low * high:
            centre = -0.5 * middle / high
            height = math.sqrt(low / high - centre * centre)
            real[index], imaginary[index] = centre - 0.011 * height, height * twist
            real[index + 1], imaginary[index + 1] = centre - 0.023 * height, -height * twist
            index += 2
        else:
            size = low / middle * twist
            real[index], imaginary[index] = -size, size * (0.21 if index & 1 else -0.17)
            index += 1
        if not 1e-100 < abs(imaginary[index - 1]) < 1e100:
            return False
    return True


@helper
def scatter_roots(terms: Array, term_count: int, count: int, real: Array, imaginary: Array) -> None:
    """Spread guesses over the rates that the terms suggest, where the polynomial overflows."""
    smallest = largest = 1.0
    for term in terms[1:term_count]:
        for value in (term.stiffness, term.damping, term.inertia):
            if value > 0:
                smallest, largest = min(smallest, value), max(largest, value)
    span = math.log(largest) - math.log(smallest)
    for index in range(count):
        size = math.exp(span * ((index + 0.5) / count - 0.5))
        angle = _GOLDEN_ANGLE * (index + 1)
        real[index], imaginary[index] = -size * abs(math.cos(angle)), size * math.sin(angle)


@inlined
def polynomial_rate(coefficients: Array, z: Complex) -> tuple[Complex, Mask]:
    """p'(z) / p(z) by Horner's rule, and where it is out of range."""
    value, slope = Complex(spread(0.0), spread(0.0)), Complex(spread(0.0), spread(0.0))
    for power in range(len(coefficients) - 1, -1, -1):
        slope = Complex(
            slope.re * z.re + (value.re - slope.im * z.im),
            slope.re * z.im + (value.im + slope.im * z.re),
        )
        value = Complex(
            value.re * z.re + (coefficients[power] - value.im * z.im),
            value.re * z.im + value.im * z.re,
        )
    size = norm(value)
    return slope * inverse(value, 1.0 / size), ~((size > 1e-290) & (size < 1e290))
