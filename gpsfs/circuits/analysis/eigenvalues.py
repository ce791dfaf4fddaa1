"""The eigenvalues of a bond graph: the roots of its characteristic polynomial p.

The polynomial's coefficients are cheap to evaluate, but lose the roots of identical branches and
of widely spread values. They only bring the roots close; those are always finished on the
continued fraction of `fraction.py`, which is as well conditioned as the circuit itself.
"""

from typing import NamedTuple

import numpy as np

from gpsfs.circuits.analysis.aberth import Roots, aberth_step, deflate, load_roots
from gpsfs.circuits.analysis.fraction import ContinuedFraction, FractionShape, reduce_to_fraction
from gpsfs.circuits.analysis.polynomial import (
    TermPolynomials,
    evaluate_polynomial,
    expand_polynomial,
    guess_roots,
    scatter_roots,
)
from gpsfs.circuits.analysis.term_values import empty_term_values, evaluate_terms
from gpsfs.jit.lanes import WIDTH, ComplexLanes, aligned_zeros, store, where
from gpsfs.jit.policy import Array, helper, inlined, kernel

# A root's error is about the cube of the tolerance; see `aberth_step`. A sweep moves every root
# once. The rough sweeps work on the polynomial, and the fine ones on the fraction.
_ROUGH_TOLERANCE = 2e-2
_ROUGH_SWEEPS = 30
_FINE_TOLERANCE = 3e-5
_FINE_SWEEPS = 5000

# The surplus of a repeated root is how many more approximations it has drawn than its multiplicity.
# It is measured at these distances from the root, relative to the root's size.
_PROBE_DISTANCES = (1e-11, 1e-8, 1e-5, 1e-2)
_LEAST_SURPLUS = 0.7  # it is a whole number, but for the pull of other roots nearby
# Where a surplus root starts again, relative to its size: a passive circuit has no root there.
_RESTART = 0.6 + 0.7j

_NEGLIGIBLE_HEIGHT = 1e-11  # an imaginary part this small beside the real one is rounding


class EigenvalueSolver(NamedTuple):
    """A fraction, the working memory to find its eigenvalues, and those eigenvalues."""

    fraction: ContinuedFraction
    polynomials: TermPolynomials
    term_values: Array
    surplus: Array  # [lane]
    roots: Roots

    @classmethod
    def empty(cls, graph_size: int, max_order: int) -> "EigenvalueSolver":
        """Room for a graph of up to so many nodes and eigenvalues."""
        fraction = ContinuedFraction.empty(graph_size)
        return cls(
            fraction=fraction,
            polynomials=TermPolynomials.empty(len(fraction.terms), max_order),
            term_values=empty_term_values(fraction),
            surplus=aligned_zeros(WIDTH),
            roots=Roots.empty(max_order),
        )


def eigenvalues(network: Array, max_order: int = 1000) -> tuple[int, Array]:
    """A graph's order, which is how many eigenvalues it has, and those eigenvalues.

    They come in exact conjugate pairs, the slowest first. The array is empty if the order is above
    `max_order`, or if floats can't hold them.
    """
    solver = EigenvalueSolver.empty(len(network), min(len(network), max_order))
    order, count = _reduce_and_solve(network, max_order, solver)
    found = solver.roots.real[:count] + 1j * solver.roots.imaginary[:count]

    # No passive tree is unstable, so a real part above 0 is rounding.
    paired = [complex(min(z.real, 0.0), z.imag) for z in in_conjugate_pairs(list(found))]
    paired.sort(key=lambda value: (-value.real, abs(value.imag), -value.imag))
    return order, np.array(paired, complex)


def in_conjugate_pairs(unpaired: list[complex]) -> list[complex]:
    """The roots without the asymmetry that rounding leaves: each is real, or has a conjugate."""
    paired = []
    while unpaired:
        value = unpaired.pop()
        height = abs(value.imag)
        distances = np.abs(np.conj(unpaired) - value)
        has_conjugate = len(unpaired) > 0 and distances.min() < height
        if has_conjugate and height > _NEGLIGIBLE_HEIGHT * abs(value.real):
            partner = unpaired.pop(distances.argmin())
            mean = (value + partner.conjugate()) / 2
            paired += [mean, mean.conjugate()]
        else:
            paired.append(complex(value.real))
    return paired


@kernel
def _reduce_and_solve(network: Array, max_order: int, solver: EigenvalueSolver) -> tuple[int, int]:
    """Fill `solver.roots`. Returns the graph's order, and how many roots were found."""
    shape = reduce_to_fraction(network, solver.fraction)
    if shape.order <= max_order and find_eigenvalues(shape, solver):
        return shape.order, shape.order
    return shape.order, 0


@inlined
def find_eigenvalues(shape: FractionShape, solver: EigenvalueSolver) -> bool:
    """Fill `solver.roots` with the eigenvalues of its fraction; False if they can't be found."""
    count = shape.order - shape.zeros
    _approach_on_polynomial(shape, solver, count)
    is_found = _finish_on_fraction(shape, solver, count)

    for index in range(count, shape.order):
        solver.roots.real[index] = 0.0
        solver.roots.imaginary[index] = 0.0
    return is_found


@inlined
def _approach_on_polynomial(shape: FractionShape, solver: EigenvalueSolver, count: int) -> None:
    """Fill `solver.roots` with rough values of the `count` eigenvalues that are not 0."""
    terms = solver.fraction.terms
    roots = solver.roots
    length = expand_polynomial(terms, shape.term_count, solver.polynomials)
    coefficients = solver.polynomials.characteristic[: min(length, count + 1)]

    # The spare lanes of the last block would be slow on whatever was left in them.
    store(roots.real, count, 1.0)
    store(roots.imaginary, count, 1.0)
    if not guess_roots(coefficients, count, roots):
        scatter_roots(terms, shape.term_count, count, roots)
        return

    for _sweep in range(_ROUGH_SWEEPS):
        all_settled = True
        for start in range(0, count, WIDTH):
            log_derivative, stays = evaluate_polynomial(coefficients, load_roots(roots, start))
            settled, _ = aberth_step(roots, start, count, log_derivative, stays, _ROUGH_TOLERANCE)
            all_settled &= settled
        if all_settled:
            return


@inlined
def _finish_on_fraction(shape: FractionShape, solver: EigenvalueSolver, count: int) -> bool:
    """Refine the first `count` of `solver.roots` as far as floats allow; False if that fails."""
    terms = solver.fraction.terms
    roots = solver.roots
    restarts = 0
    for _sweep in range(_FINE_SWEEPS):
        all_settled = True
        all_simple = True
        for start in range(0, count, WIDTH):
            z = load_roots(roots, start)
            log_derivative, is_noise = evaluate_terms(terms, shape, solver.term_values, z)
            settled, simple = aberth_step(
                roots, start, count, log_derivative, is_noise, _FINE_TOLERANCE
            )
            all_settled &= settled
            all_simple &= simple

        if all_settled:
            if all_simple or restarts > count:
                return True
            has_restarted = _restart_surplus_root(shape, solver, count)
            if not has_restarted:
                return True
            restarts += 1
    return False


@helper
def _restart_surplus_root(shape: FractionShape, solver: EigenvalueSolver, count: int) -> bool:
    """Move one approximation away from a root that has too many; returns whether there was one.

    A repeated root can capture more approximations than its multiplicity. With all approximations
    divided out, p'/p has a residue of -1 there for each one too many.
    """
    terms = solver.fraction.terms
    roots = solver.roots
    for distance in _PROBE_DISTANCES:
        for start in range(0, count, WIDTH):
            z = load_roots(roots, start)
            offset = ComplexLanes(z.im * distance, z.re * -distance)  # at a right angle to z
            log_derivative, is_noise = evaluate_terms(terms, shape, solver.term_values, z + offset)
            deflated, _ = deflate(log_derivative, z + offset, roots, count)
            residue = deflated * offset
            store(solver.surplus, 0, where(is_noise, 0.0, 0.0 - residue.re))

            for index in range(start, min(start + WIDTH, count)):
                if solver.surplus[index - start] > _LEAST_SURPLUS:
                    size = abs(roots.real[index]) + abs(roots.imaginary[index])
                    roots.real[index] = _RESTART.real * size
                    roots.imaginary[index] = _RESTART.imag * size
                    return True
    return False
