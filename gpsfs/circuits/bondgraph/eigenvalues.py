"""The eigenvalues of a bond graph.

The characteristic polynomial is cheap to evaluate, but its coefficients lose the roots of
identical branches and of widely spread values. It only brings the roots close; they are always
finished on the continued fraction, which is as well conditioned as the circuit itself.
"""

from typing import NamedTuple

import numpy as np

from gpsfs.circuits.bondgraph.aberth import Roots, block, deflate, step
from gpsfs.circuits.bondgraph.folding import empty_folds, fraction_rate
from gpsfs.circuits.bondgraph.fraction import Fraction, Shape, reduce
from gpsfs.circuits.bondgraph.polynomial import (
    Polynomials,
    expand,
    guess_roots,
    polynomial_rate,
    scatter_roots,
)
from gpsfs.jit.lanes import WIDTH, Complex, aligned, store, where
from gpsfs.jit.policy import Array, helper, inlined, kernel

_ROUGH, _FINE = 2e-2, 3e-5
_ROUGH_SWEEPS, _FINE_SWEEPS = 30, 5000
_PROBE_DISTANCES = (1e-11, 1e-8, 1e-5, 1e-2)


class Solver(NamedTuple):
    """Working memory, and the eigenvalues."""

    fraction: Fraction
    polynomials: Polynomials
    folds: Array
    excess: Array
    roots: Roots

    @classmethod
    def empty(cls, graph_size: int, max_order: int) -> "Solver":
        fraction = Fraction.empty(graph_size)
        polynomials = Polynomials.empty(len(fraction.terms), max_order)
        folds = empty_folds(len(fraction.terms))
        return cls(fraction, polynomials, folds, aligned(WIDTH), Roots.empty(max_order))


def eigenvalues(network: Array, max_order: int = 1000) -> tuple[int, Array]:
    """The order, and the eigenvalues in exact conjugate pairs, slowest first.

    None are listed above `max_order`, or where floats can't hold them.
    """
    solver = Solver.empty(len(network), min(len(network), max_order))
    order, count = _reduce_and_solve(network, max_order, solver)
    found = list(solver.roots.real[:count] + 1j * solver.roots.imaginary[:count])
    paired: list[complex] = []
    while found:
        value = found.pop()
        distances = np.abs(np.conj(found) - value)
        if found and distances.min() < abs(value.imag) > 1e-11 * abs(value.real):
            value = (value + found.pop(distances.argmin()).conjugate()) / 2
            value = complex(min(value.real, 0.0), value.imag)
            paired += [value, value.conjugate()]
        else:
            paired.append(complex(value.real))
    return order, np.array(sorted(paired, key=lambda z: (-z.real, abs(z.imag), -z.imag)), complex)


@kernel
def _reduce_and_solve(network: Array, max_order: int, solver: Solver) -> tuple[int, int]:
    shape = reduce(network, solver.fraction)
    return shape.order, shape.order if shape.order <= max_order and solve(shape, solver) else 0


@inlined
def solve(shape: Shape, solver: Solver) -> bool:
    """Find the eigenvalues of the solver's fraction; False if they can't be found."""
    roots, count = solver.roots, shape.order - shape.zeros
    _approach(shape, solver, count)
    found = _finish(shape, solver, count)
    for index in range(count, shape.order):
        roots.real[index] = roots.imaginary[index] = 0.0
    return found


@inlined
def _approach(shape: Shape, solver: Solver, count: int) -> None:
    terms, roots = solver.fraction.terms, solver.roots
    length = expand(terms, shape.terms, solver.polynomials)
    coefficients = solver.polynomials.characteristic[: min(length, count + 1)]
    store(roots.real, count, 1.0)  # spare lanes would be slow on whatever was left in them
    store(roots.imaginary, count, 1.0)
    if not guess_roots(coefficients, count, roots.real, roots.imaginary):
        scatter_roots(terms, shape.terms, count, roots.real, roots.imaginary)
        return
    for _ in range(_ROUGH_SWEEPS):
        settled = True
        for start in range(0, count, WIDTH):
            rate, rests = polynomial_rate(coefficients, block(roots, start))
            settled &= step(roots, start, count, rate, rests, _ROUGH)[0]
        if settled:
            return


@inlined
def _finish(shape: Shape, solver: Solver, count: int) -> bool:
    terms, roots, repairs = solver.fraction.terms, solver.roots, 0
    for _ in range(_FINE_SWEEPS):
        settled = apart = True
        for start in range(0, count, WIDTH):
            rate, rests = fraction_rate(terms, shape, solver.folds, block(roots, start))
            block_settled, block_apart = step(roots, start, count, rate, rests, _FINE)
            settled, apart = settled & block_settled, apart & block_apart
        if settled:
            if apart or repairs > count or not _release_surplus(shape, solver, count):
                return True
            repairs += 1
    return False


@helper
def _release_surplus(shape: Shape, solver: Solver, count: int) -> bool:
    """A repeated root can capture more approximations than its multiplicity; free one of them.

    With all approximations divided out, p'/p has a residue of -1 for each one too many.
    """
    roots = solver.roots
    for distance in _PROBE_DISTANCES:
        for start in range(0, count, WIDTH):
            z = block(roots, start)
            offset = Complex(z.im * distance, z.re * -distance)
            rate, is_noise = fraction_rate(solver.fraction.terms, shape, solver.folds, z + offset)
            residue = deflate(rate, z + offset, roots, count)[0] * offset
            store(solver.excess, 0, where(is_noise, 0.0, 0.0 - residue.re))
            for index in range(start, min(start + WIDTH, count)):
                if solver.excess[index - start] > 0.7:
                    size = abs(roots.real[index]) + abs(roots.imaginary[index])
                    roots.real[index], roots.imaginary[index] = 0.6 * size, 0.7 * size
                    return True
    return False
