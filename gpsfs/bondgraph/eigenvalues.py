"""Eigenvalues by Aberth's iteration on the continued fraction itself.

The polynomial's coefficients only supply the first guesses. They lose the roots of identical
branches and of widely spread values, while the fraction is as well conditioned as the circuit.
"""

from typing import NamedTuple

import numpy as np

from gpsfs.bondgraph.fraction import Fraction, Shape, reduce
from gpsfs.bondgraph.network import Network
from gpsfs.bondgraph.polynomial import Polynomials, expand, guess_roots, scatter_roots
from gpsfs.jit.lanes import (
    WIDTH,
    Complex,
    Mask,
    every,
    inverse,
    lane_numbers,
    load,
    norm,
    scaled,
    spread,
    store,
    where,
)
from gpsfs.jit.policy import Array, helper, inlined, kernel

# All squared, as they are compared with norms.
_ROUNDING = (4e-16) ** 2
_ISOLATED = (3e-5) ** 2  # a step this small against the next root leaves its cube as the error
_CLUSTERED = (1e-13) ** 2  # repeated roots converge linearly, and stop at this relative step
_MAX_SWEEPS = 3000

# Where a term's lanes sit in its row of `Solver.values`.
_VALUE, _SLOPE, _NOISE = 0, 2 * WIDTH, 4 * WIDTH


class Solver(NamedTuple):
    """Working memory. The eigenvalues end up in `real` and `imaginary`."""

    fraction: Fraction
    polynomials: Polynomials
    values: Array
    real: Array
    imaginary: Array

    @classmethod
    def empty(cls, graph_size: int, max_order: int) -> "Solver":
        fraction = Fraction.empty(graph_size)
        terms = len(fraction.terms)
        values = np.empty((terms, 5 * WIDTH))
        roots = np.zeros((2, max_order + WIDTH))
        return cls(fraction, Polynomials.empty(terms, max_order), values, *roots)


def eigenvalues(network: Network, size: int, max_order: int = 1000) -> tuple[int, Array]:
    """The order, and the eigenvalues in exact conjugate pairs, slowest first.

    None are listed above `max_order`, or where floats can't hold them.
    """
    solver = Solver.empty(size, min(size, max_order))
    order, count = _reduce_and_solve(network, size, max_order, solver)
    found = list(solver.real[:count] + 1j * solver.imaginary[:count])
    paired: list[complex] = []
    while found:
        value = found.pop()
        distances = np.abs(np.conj(found) - value)
        if found and distances.min() < abs(value.imag):
            value = (value + found.pop(distances.argmin()).conjugate()) / 2
            value = complex(min(value.real, 0.0), value.imag)
            paired += [value, value.conjugate()]
        else:
            paired.append(complex(value.real))
    return order, np.array(sorted(paired, key=lambda z: (-z.real, abs(z.imag), -z.imag)), complex)


@kernel
def _reduce_and_solve(network: Network, size: int, max_order: int, solver: Solver) -> tuple[int, int]:
    shape = reduce(network, size, solver.fraction)
    return shape.order, shape.order if shape.order <= max_order and solve(shape, solver) else 0


@helper
def solve(shape: Shape, solver: Solver) -> bool:
    """Find the eigenvalues of the solver's fraction; False if they can't be found."""
    terms, real, imaginary = solver.fraction.terms, solver.real, solver.imaginary
    count = shape.order - shape.zeros
    length = expand(terms, shape.terms, solver.polynomials)
    if not guess_roots(solver.polynomials.characteristic[:length], count, real, imaginary):
        scatter_roots(terms, shape.terms, count, real, imaginary)
    store(real, count, 1.0)  # spare lanes would be slow on whatever was left in them
    store(imaginary, count, 1.0)
    settled = False
    for _ in range(_MAX_SWEEPS):
        settled = True
        for start in range(0, count, WIDTH):
            settled &= _improve(shape, solver, start, count)
        if settled:
            break
    for index in range(count, shape.order):
        real[index] = imaginary[index] = 0.0
    return settled


@inlined
def _improve(shape: Shape, solver: Solver, start: int, count: int) -> bool:
    """Take one Aberth step on a block of roots, and say whether all of them have settled."""
    z = Complex(load(solver.real, start), load(solver.imaginary, start))
    rate, at_root = _logarithmic_derivative(shape, solver, z)
    size = norm(z)
    crowding = 1.0 / size
    for other in range(count):
        gap = Complex(z.re - solver.real[other], z.im - solver.imaginary[other])
        closeness = where(norm(gap) > 0.0, 1.0 / norm(gap), 0.0)
        rate = rate - inverse(gap, closeness)
        crowding = crowding + closeness
    rests = at_root | (lane_numbers() > count - start - 1)
    step_size = 1.0 / norm(rate)
    moved = z - inverse(rate, step_size)
    store(solver.real, start, where(rests, z.re, moved.re))
    store(solver.imaginary, start, where(rests, z.im, moved.im))
    return bool(every(rests | (step_size * crowding < _ISOLATED) | (step_size < size * _CLUSTERED)))


@inlined
def _logarithmic_derivative(shape: Shape, solver: Solver, z: Complex) -> tuple[Complex, Mask]:
    """p'(z) / p(z), and where p(z) is lost in rounding, so that no step can do better."""
    terms, values = solver.fraction.terms, solver.values
    size = norm(z)
    inverse_size = 1.0 / size
    over_z = inverse(z, inverse_size)
    over_z_squared = over_z * over_z
    for index in range(shape.terms):
        term = terms[index]
        value = scaled(over_z, term.stiffness) + scaled(z, term.inertia)
        slope = scaled(over_z_squared, -term.stiffness)
        noise = term.stiffness**2 * inverse_size + term.damping**2 + term.inertia**2 * size
        _put(values[index], _VALUE, Complex(value.re + term.damping, value.im))
        _put(values[index], _SLOPE, Complex(slope.re + term.inertia, slope.im))
        store(values[index], _NOISE, noise)

    total = scaled(over_z, shape.power)
    blur = spread(0.0)
    for index in range(shape.terms - 1, 0, -1):
        own, above = values[index], values[terms[index].parent]
        value, noise = _get(own, _VALUE), load(own, _NOISE)
        inverse_norm = 1.0 / (norm(value) + 1e-40 * noise)
        reciprocal = inverse(value, inverse_norm)
        rate = _get(own, _SLOPE) * reciprocal
        total = total + rate
        relative_noise = noise * inverse_norm
        blur = where(relative_noise > blur, relative_noise, blur)
        gain = terms[index].gain
        branch = scaled(reciprocal, gain)
        _put(above, _VALUE, _get(above, _VALUE) + branch)
        _put(above, _SLOPE, _get(above, _SLOPE) - branch * rate)
        store(above, _NOISE, load(above, _NOISE) + gain**2 * inverse_norm * (1.0 + relative_noise))
    return total, blur > 1.0 / _ROUNDING


@inlined
def _get(row: Array, start: int) -> Complex:
    return Complex(load(row, start), load(row, start + WIDTH))


@inlined
def _put(row: Array, start: int, value: Complex) -> None:
    store(row, start, value.re)
    store(row, start + WIDTH, value.im)
