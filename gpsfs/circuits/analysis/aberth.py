"""Aberth's iteration: all roots of a polynomial p at once, from any way of computing p' / p.

Each approximation z takes a Newton step on p with all other approximations divided out:

    z -= 1 / (p'(z) / p(z) - sum(1 / (z - other)))

So the approximations repel each other, and each finds a root of its own. They move a *block* at a
time, which has one of them in each lane. Lanes beyond the last root are *spare*.
"""

from typing import NamedTuple

from gpsfs.jit.lanes import (
    ComplexLanes,
    Lanes,
    Mask,
    aligned_zeros,
    all_lanes,
    lane_numbers,
    load,
    padded_length,
    reciprocal_from_norm,
    squared_magnitude,
    store,
    where,
)
from gpsfs.jit.policy import Array, inlined

# Repeated roots converge only linearly, and stop at a step of this size relative to the root.
_LEAST_STEP = 1e-13


class Roots(NamedTuple):
    """Complex numbers, in arrays that are padded so that they can be read in whole blocks."""

    real: Array
    imaginary: Array

    @classmethod
    def empty(cls, most: int) -> "Roots":
        """Room for up to `most` roots."""
        real, imaginary = aligned_zeros(2, padded_length(most))
        return cls(real, imaginary)

    @classmethod
    def of(cls, values: Array) -> "Roots":
        """A copy of an array of complex numbers."""
        roots = cls.empty(len(values))
        roots.real[: len(values)] = values.real
        roots.imaginary[: len(values)] = values.imag
        return roots


@inlined
def load_roots(roots: Roots, start: int) -> ComplexLanes:
    """The block of roots that begins at `start`."""
    return ComplexLanes(load(roots.real, start), load(roots.imaginary, start))


@inlined
def deflate(
    log_derivative: ComplexLanes, z: ComplexLanes, roots: Roots, count: int
) -> tuple[ComplexLanes, Lanes]:
    """Turn p'(z) / p(z) into the same ratio for p with the first `count` roots divided out.

    A root that equals z is skipped. Also returns the crowding at z: the sum of its inverse squared
    distances to the other roots and to 0.
    """
    crowding = 1.0 / squared_magnitude(z)
    for other in range(count):
        gap = ComplexLanes(z.re - roots.real[other], z.im - roots.imaginary[other])
        closeness = where(squared_magnitude(gap) > 0.0, 1.0 / squared_magnitude(gap), 0.0)
        log_derivative = log_derivative - reciprocal_from_norm(gap, closeness)
        crowding = crowding + closeness
    return log_derivative, crowding


@inlined
def aberth_step(
    roots: Roots,
    start: int,
    count: int,
    log_derivative: ComplexLanes,
    stays: Mask,
    tolerance: float,
) -> tuple[bool, bool]:
    """Move the block of roots at `start` by one step, but for the lanes that `stays` marks.

    Returns whether the block has settled, and whether all of it has settled on simple roots.
    A root has done that if its step is below `tolerance` times the distance to the next root,
    which leaves about the cube of the tolerance as its error.
    """
    z = load_roots(roots, start)
    deflated, crowding = deflate(log_derivative, z, roots, count)
    is_spare = lane_numbers() > count - start - 1
    squared_step = 1.0 / squared_magnitude(deflated)
    moved = z - reciprocal_from_norm(deflated, squared_step)
    store(roots.real, start, where(stays | is_spare, z.re, moved.re))
    store(roots.imaginary, start, where(stays | is_spare, z.im, moved.im))

    is_simple = is_spare | (squared_step * crowding < tolerance**2)
    has_stalled = squared_step < squared_magnitude(z) * _LEAST_STEP**2
    return all_lanes(is_simple | stays | has_stalled), all_lanes(is_simple)
