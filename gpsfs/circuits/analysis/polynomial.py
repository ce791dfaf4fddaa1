"""The characteristic polynomial of a continued fraction, and rough guesses at its roots.

Each term's impedance or admittance W (see `fraction.py`) is a ratio N / D of polynomials. From the
leaves up, a child n / d enters it as

    N / D + coupling * d / n = (N * n + D * coupling * d) / (D * n)

So the denominator of the root term ends as the product of its subcircuits' numerators, which is
the characteristic polynomial. Coefficients are listed with the lowest power first.
"""

import math
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.analysis.aberth import Roots
from gpsfs.circuits.analysis.fraction import ROOT_TERM
from gpsfs.jit.lanes import ComplexLanes, Mask, broadcast, reciprocal_from_norm, squared_magnitude
from gpsfs.jit.policy import Array, helper, inlined

_NUMERATOR = 0
_DENOMINATOR = 1

# Aberth's iteration keeps any symmetry that it starts with. These small, unrelated numbers put the
# guesses off the real axis and off each other's mirror images, so that a pair of them can become
# two real roots, and two real ones a pair.
_STRETCH = 0.0137  # of the last guess against the first
_UPPER_SHIFT = 0.011  # of a pair's guesses to the left, relative to their height
_LOWER_SHIFT = 0.023
_ODD_TILT = 0.21  # the height of the guess at a real root, relative to its size
_EVEN_TILT = -0.17

# Beyond these, the next steps would overflow or vanish. A norm is a squared magnitude.
_SMALLEST_GUESS = 1e-100
_LARGEST_GUESS = 1e100
_SMALLEST_NORM = 1e-290
_LARGEST_NORM = 1e290

_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))  # its multiples spread evenly around the circle


class TermPolynomials(NamedTuple):
    """Each term's W as a ratio of polynomials, and the polynomial that they come to."""

    ratios: Array  # [term, numerator or denominator, power]
    degrees: Array  # [term]: a bound on the degrees of both
    characteristic: Array  # [power]

    @classmethod
    def empty(cls, term_count: int, max_order: int) -> "TermPolynomials":
        """Room for so many terms, of a fraction with up to `max_order` eigenvalues."""
        length = max_order + 3  # a term's own parts can take three coefficients at any order
        return cls(
            ratios=np.empty((term_count, 2, length)),
            degrees=np.empty(term_count, np.int64),
            characteristic=np.empty(length),
        )


@inlined
def expand_polynomial(terms: Array, term_count: int, polynomials: TermPolynomials) -> int:
    """Fill `characteristic`, up to a factor and without its roots at 0. Returns its length."""
    ratios, degrees, characteristic = polynomials
    for index in range(term_count):
        degrees[index] = _set_own_ratio(terms, index, ratios[index])
    for index in range(term_count - 1, 0, -1):
        _add_child(polynomials, terms[index].parent, index, terms[index].coupling)

    product = ratios[ROOT_TERM, _DENOMINATOR]
    length = 0
    for power in range(degrees[ROOT_TERM] + 1):
        if length > 0 or product[power] != 0:  # each leading 0 is a root at 0
            characteristic[length] = product[power]
            length += 1
    return length


@inlined
def _set_own_ratio(terms: Array, index: int, ratio: Array) -> int:
    """Fill `ratio` with the W of a term's own parts, and return its degree."""
    term = terms[index]
    if term.stiffness > 0:  # (stiffness + damping * s + inertia * s^2) / s
        ratio[_NUMERATOR, 0] = term.stiffness
        ratio[_NUMERATOR, 1] = term.damping
        ratio[_NUMERATOR, 2] = term.inertia
        ratio[_DENOMINATOR, 0] = 0.0
        ratio[_DENOMINATOR, 1] = 1.0
        ratio[_DENOMINATOR, 2] = 0.0
        return 2 if term.inertia > 0 else 1

    # (damping + inertia * s) / 1
    ratio[_NUMERATOR, 0] = term.damping
    ratio[_NUMERATOR, 1] = term.inertia
    ratio[_DENOMINATOR, 0] = 1.0
    ratio[_DENOMINATOR, 1] = 0.0
    return 1 if term.inertia > 0 else 0


@inlined
def _add_child(polynomials: TermPolynomials, parent: int, child: int, coupling: float) -> None:
    """Add coupling / W of the child to the parent's ratio, in place from the highest power down."""
    ratios, degrees, _ = polynomials
    parent_ratio = ratios[parent]
    child_ratio = ratios[child]
    degree = min(degrees[parent] + degrees[child], ratios.shape[2] - 1)
    for power in range(degree, -1, -1):
        numerator = 0.0
        denominator = 0.0
        for parent_power in range(max(0, power - degrees[child]), min(power, degrees[parent]) + 1):
            parent_n = parent_ratio[_NUMERATOR, parent_power]
            parent_d = parent_ratio[_DENOMINATOR, parent_power]
            child_n = child_ratio[_NUMERATOR, power - parent_power]
            child_d = child_ratio[_DENOMINATOR, power - parent_power]
            numerator += parent_n * child_n + parent_d * (coupling * child_d)
            denominator += parent_d * child_n
        parent_ratio[_NUMERATOR, power] = numerator
        parent_ratio[_DENOMINATOR, power] = denominator
    degrees[parent] = degree


@inlined
def guess_roots(coefficients: Array, count: int, roots: Roots) -> bool:
    """Fill in guesses at `count` roots; False if the coefficients are out of the range of floats.

    Where roots differ much in size, two neighbouring coefficients alone give a real one, and three
    give an oscillating pair. A passive circuit's ratios of neighbours rise, but for such pairs.
    """
    if len(coefficients) <= count:
        return False

    index = 0
    while index < count:
        low = coefficients[index]
        middle = coefficients[index + 1]
        high = coefficients[index + 2] if index + 1 < count else 0.0
        stretch = 1 + _STRETCH * index / count
        if middle * middle < 2 * low * high:  # low + middle * s + high * s^2 clearly oscillates
            centre = -0.5 * middle / high
            height = math.sqrt(low / high - centre * centre)
            roots.real[index] = centre - _UPPER_SHIFT * height
            roots.imaginary[index] = height * stretch
            roots.real[index + 1] = centre - _LOWER_SHIFT * height
            roots.imaginary[index + 1] = -height * stretch
            index += 2
        else:
            size = low / middle * stretch
            tilt = _ODD_TILT if index % 2 == 1 else _EVEN_TILT
            roots.real[index] = -size
            roots.imaginary[index] = size * tilt
            index += 1
        if not _SMALLEST_GUESS < abs(roots.imaginary[index - 1]) < _LARGEST_GUESS:
            return False
    return True


@helper
def scatter_roots(terms: Array, term_count: int, count: int, roots: Roots) -> None:
    """Fill in `count` guesses without the polynomial, for a fraction that makes it overflow.

    They lie in the left half-plane, and their sizes span as many decades as the terms' values do.
    """
    smallest = 1.0
    largest = 1.0
    for term in terms[1:term_count]:
        for value in (term.stiffness, term.damping, term.inertia):
            if value > 0:
                smallest = min(smallest, value)
                largest = max(largest, value)

    log_span = math.log(largest) - math.log(smallest)
    for index in range(count):
        size = math.exp(log_span * ((index + 0.5) / count - 0.5))
        angle = _GOLDEN_ANGLE * (index + 1)
        roots.real[index] = -size * abs(math.cos(angle))
        roots.imaginary[index] = size * math.sin(angle)


@inlined
def evaluate_polynomial(coefficients: Array, z: ComplexLanes) -> tuple[ComplexLanes, Mask]:
    """Returns p'(z) / p(z) by Horner's rule, and the lanes where p(z) is out of floats' range."""
    value = ComplexLanes(broadcast(0.0), broadcast(0.0))
    slope = ComplexLanes(broadcast(0.0), broadcast(0.0))
    for power in range(len(coefficients) - 1, -1, -1):
        # slope * z + value, and value * z + coefficient, grouped into fused multiply-adds.
        slope = ComplexLanes(
            slope.re * z.re + (value.re - slope.im * z.im),
            slope.re * z.im + (value.im + slope.im * z.re),
        )
        value = ComplexLanes(
            value.re * z.re + (coefficients[power] - value.im * z.im),
            value.re * z.im + value.im * z.re,
        )

    value_norm = squared_magnitude(value)
    is_in_range = (value_norm > _SMALLEST_NORM) & (value_norm < _LARGEST_NORM)
    return slope * reciprocal_from_norm(value, 1.0 / value_norm), ~is_in_range
