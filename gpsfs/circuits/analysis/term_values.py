"""The values of a continued fraction's terms at a block of complex frequencies z.

A term's value is its impedance or admittance W; see `fraction.py`. Each term starts with the W of
its own parts, and from the leaves up each adds coupling / W to its parent. The characteristic
polynomial p is the product of the W, times z to some power, so

    p'(z) / p(z) = power / z + sum(W'(z) / W(z))

An estimate of each W's rounding error goes along, to tell where p(z) is 0 as far as floats show.
"""

from gpsfs.circuits.analysis.fraction import ContinuedFraction, FractionShape
from gpsfs.jit.lanes import (
    WIDTH,
    ComplexLanes,
    Mask,
    aligned_zeros,
    broadcast,
    load,
    reciprocal_from_norm,
    scaled,
    squared_magnitude,
    store,
    where,
)
from gpsfs.jit.policy import Array, inlined

# Where each quantity starts in a term's row of `term_values`. A real one takes a block of `WIDTH`
# floats, one for each frequency, and a complex one takes two blocks.
_VALUE = 0  # W
_SLOPE = 2 * WIDTH  # W'
_NOISE = 4 * WIDTH  # the square of W's rounding error, in units of _ROUNDING
_ROW_LENGTH = 5 * WIDTH

_ROUNDING = 4e-16  # the relative error of a few operations on floats
_GUARD = 1e-40  # this much of its noise keeps a W of exactly 0 from being divided by


def empty_term_values(fraction: ContinuedFraction) -> Array:
    """The array that `evaluate_terms` fills, with a row for each term that the fraction holds."""
    return aligned_zeros(len(fraction.terms), _ROW_LENGTH)


@inlined
def evaluate_terms(
    terms: Array, shape: FractionShape, term_values: Array, z: ComplexLanes
) -> tuple[ComplexLanes, Mask]:
    """Fill `term_values` with each term's W and W' at z.

    Returns p'(z) / p(z), and the lanes in which p(z) is lost in rounding.
    """
    z_norm = squared_magnitude(z)
    inverse_z_norm = 1.0 / z_norm
    over_z = reciprocal_from_norm(z, inverse_z_norm)
    over_z_squared = over_z * over_z

    # Each term's own parts.
    for index in range(shape.term_count):
        term = terms[index]
        row = term_values[index]
        value = scaled(over_z, term.stiffness) + scaled(z, term.inertia)
        slope = scaled(over_z_squared, -term.stiffness)
        noise = term.stiffness**2 * inverse_z_norm + term.damping**2 + term.inertia**2 * z_norm
        store_complex(row, _VALUE, ComplexLanes(value.re + term.damping, value.im))
        store_complex(row, _SLOPE, ComplexLanes(slope.re + term.inertia, slope.im))
        store(row, _NOISE, noise)

    # Children come after their parents, so each term is complete when its turn comes.
    log_derivative = scaled(over_z, shape.s_power)
    worst_noise = broadcast(0.0)
    for index in range(shape.term_count - 1, 0, -1):
        row = term_values[index]
        value = load_complex(row, _VALUE)
        noise = load(row, _NOISE)
        inverse_norm = 1.0 / (squared_magnitude(value) + _GUARD * noise)
        over_value = reciprocal_from_norm(value, inverse_norm)
        relative_slope = load_complex(row, _SLOPE) * over_value
        log_derivative = log_derivative + relative_slope
        relative_noise = noise * inverse_norm
        worst_noise = where(relative_noise > worst_noise, relative_noise, worst_noise)

        parent = term_values[terms[index].parent]
        coupling = terms[index].coupling
        branch = scaled(over_value, coupling)
        store_complex(parent, _VALUE, load_complex(parent, _VALUE) + branch)
        store_complex(parent, _SLOPE, load_complex(parent, _SLOPE) - branch * relative_slope)
        branch_noise = coupling**2 * inverse_norm * (1.0 + relative_noise)
        store(parent, _NOISE, load(parent, _NOISE) + branch_noise)
    return log_derivative, worst_noise > _ROUNDING**-2


@inlined
def value_of(term_values: Array, term: int) -> ComplexLanes:
    """A term's W, after `evaluate_terms`."""
    return load_complex(term_values[term], _VALUE)


@inlined
def slope_of(term_values: Array, term: int) -> ComplexLanes:
    """A term's derivative W', after `evaluate_terms`."""
    return load_complex(term_values[term], _SLOPE)


@inlined
def load_complex(row: Array, start: int) -> ComplexLanes:
    """The block of real parts at `start`, with the block of imaginary parts that follows it."""
    return ComplexLanes(load(row, start), load(row, start + WIDTH))


@inlined
def store_complex(row: Array, start: int, value: ComplexLanes) -> None:
    """Write a block of real parts at `start`, and the block of imaginary parts after it."""
    store(row, start, value.re)
    store(row, start + WIDTH, value.im)
