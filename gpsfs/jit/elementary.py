"""sin, cos, exp, log and tanh on lanes, good to the last few bits. numba's own don't vectorise.

Each function reduces its argument to a small range, in which a short polynomial is exact enough:

    sin(n π + r) = ± sin r                                    for |r| ≤ π / 2
    exp(n ln 2 + r) = 2^n exp r                               for |r| ≤ ln 2 / 2
    log(2^n m) = n ln 2 + 2 atanh((m − 1) / (m + 1))          for 1 / √2 ≤ m < √2
    tanh x = (exp 2x − 1) / (exp 2x + 1)
"""

import math

from gpsfs.jit.float_bits import exponent_of, negated_if_odd, power_of_two
from gpsfs.jit.lanes import Lanes, broadcast, fused_multiply_add, magnitude, nearest_whole, where
from gpsfs.jit.policy import inlined

LARGEST_ANGLE = 1e13  # beyond it, three parts of pi no longer reduce an angle exactly

# π and ln 2 as sums of floats. Each part is what rounding left out of those before it.
_PI_HIGH = math.pi
_PI_MIDDLE = 1.2246467991473532e-16
_PI_LOW = -2.9947698097183397e-33
_LN2_HIGH = math.log(2)
_LN2_LOW = 2.3190468138462996e-17

_EXP_LIMIT = 750.0  # beyond ± this, exp is infinite or 0 as a float
_TANH_LIMIT = 20.0  # beyond this, tanh is 1 as a float
_EXP_SERIES_LIMIT = 0.34  # just under ln 2 / 2, up to which the series of exp is exact enough
_LOG_SHIFT = 64.0  # so many doublings make the smallest subnormal number a normal one

# The polynomials for sin and log take a square. These are its largest values, a little widened.
_LARGEST_ANGLE_SQUARED = 2.49  # (π / 2)²
_LARGEST_RATIO_SQUARED = 0.0295  # ((√2 − 1) / (√2 + 1))²


def _economised(series: list[float], upper_end: float, terms: int) -> tuple[float, ...]:
    """A polynomial of only so many `terms` that is nearly as good from 0 to `upper_end`.

    Coefficients are listed from the highest power down. The highest is cancelled again and again,
    by subtracting a multiple of the Chebyshev polynomial of its degree. Of all polynomials with the
    same highest term, that one is the smallest over the range.
    """
    while len(series) > terms:
        degree = len(series) - 1
        shorter = []
        for k in range(1, degree + 1):
            # The coefficient of x^(degree − k) in that multiple.
            chebyshev = series[0] * (-upper_end / 4) ** k * math.comb(2 * degree - k, k)
            chebyshev = chebyshev * 2 * degree / (2 * degree - k)
            shorter.append(series[k] - chebyshev)
        series = shorter
    return tuple(series)


# Taylor series, from the highest power down.
# (sin r − r) / r³, in powers of r²
_SINE = _economised(
    [(-1) ** k / math.factorial(2 * k + 1) for k in range(11, 0, -1)],
    _LARGEST_ANGLE_SQUARED,
    terms=8,
)
# exp r, and (exp r − 1) / r
_EXPONENTIAL = tuple(1 / math.factorial(k) for k in range(13, -1, -1))
_EXPONENTIAL_LESS_ONE = _EXPONENTIAL[:-1]
# (2 atanh s − 2 s) / s³, in powers of s²
_LOGARITHM = _economised(
    [2 / (2 * k + 1) for k in range(11, 0, -1)],
    _LARGEST_RATIO_SQUARED,
    terms=7,
)


@inlined
def _polynomial(x: Lanes, coefficients: tuple[float, ...]) -> Lanes:
    """The value of a polynomial by Horner's rule. The highest power's coefficient comes first."""
    value = broadcast(coefficients[0])
    for index in range(1, len(coefficients)):
        value = value * x + coefficients[index]
    return value


@inlined
def _shifted_sine(x: Lanes, shift: float) -> Lanes:
    """sin(x + shift × π) of each lane."""
    half_turns = nearest_whole(x * (1 / math.pi) + shift)

    # The remainder is x + (shift − half_turns) × π, with no digit lost to cancellation.
    multiple = shift - half_turns
    remainder = fused_multiply_add(multiple, _PI_HIGH, x)
    remainder = fused_multiply_add(multiple, _PI_MIDDLE, remainder)
    remainder = fused_multiply_add(multiple, _PI_LOW, remainder)

    angle = negated_if_odd(remainder, half_turns)
    square = angle * angle
    return angle + angle * square * _polynomial(square, _SINE)


@inlined
def sine(x: Lanes) -> Lanes:
    """The sine of each lane, for angles within ±LARGEST_ANGLE."""
    return _shifted_sine(x, 0.0)


@inlined
def cosine(x: Lanes) -> Lanes:
    """The cosine of each lane, for angles within ±LARGEST_ANGLE."""
    return _shifted_sine(x, 0.5)


@inlined
def exponential(x: Lanes) -> Lanes:
    """e to the power of each lane."""
    clipped = where(x < -_EXP_LIMIT, -_EXP_LIMIT, x)
    clipped = where(x > _EXP_LIMIT, _EXP_LIMIT, clipped)

    doublings = nearest_whole(clipped * (1 / _LN2_HIGH))
    remainder = fused_multiply_add(doublings, -_LN2_HIGH, clipped)
    remainder = fused_multiply_add(doublings, -_LN2_LOW, remainder)

    # The power of two is applied in two halves, so that the result can overflow or vanish.
    half = nearest_whole(doublings * 0.5)
    exp_remainder = _polynomial(remainder, _EXPONENTIAL)
    return exp_remainder * power_of_two(half) * power_of_two(doublings - half)


@inlined
def logarithm(x: Lanes) -> Lanes:
    """The natural logarithm of positive lanes. Infinity and NaN are returned as they are."""
    # Move x away from both ends of the range of floats: centred = x × 2^shift.
    is_small = x < 1.0
    shift = where(is_small, _LOG_SHIFT, -_LOG_SHIFT)
    centred = x * where(is_small, 2.0**_LOG_SHIFT, 2.0**-_LOG_SHIFT)

    # x = mantissa × 2^doublings
    exponent = exponent_of(centred * math.sqrt(2))
    mantissa = centred * power_of_two(0.0 - exponent)  # lanes have no unary minus
    doublings = exponent - shift

    # The small terms are summed first, so that their digits count.
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    square = ratio * ratio
    small_terms = ratio * square * _polynomial(square, _LOGARITHM) + doublings * _LN2_LOW
    result = fused_multiply_add(doublings, _LN2_HIGH, 2.0 * ratio + small_terms)
    return where(x < math.inf, result, x)


@inlined
def hyperbolic_tangent(x: Lanes) -> Lanes:
    """The hyperbolic tangent of each lane."""
    doubled = where(x > _TANH_LIMIT, 2.0 * _TANH_LIMIT, 2.0 * x)

    # Near 0, subtracting 1 from the exponential would cancel most digits.
    is_near_zero = magnitude(doubled) < _EXP_SERIES_LIMIT
    by_series = doubled * _polynomial(doubled, _EXPONENTIAL_LESS_ONE)
    exp_less_one = where(is_near_zero, by_series, exponential(doubled) - 1.0)
    return exp_less_one / (exp_less_one + 2.0)
