"""Aberth's iteration: all roots at once, from any way of computing p'(z) / p(z)."""

from typing import NamedTuple

from gpsfs.jit.lanes import (
    Complex,
    Lanes,
    Mask,
    aligned,
    every,
    inverse,
    lane_numbers,
    load,
    norm,
    padded,
    store,
    where,
)
from gpsfs.jit.policy import Array, inlined

# Repeated roots converge linearly, and stop at this relative step.
_CLUSTERED = 1e-13


class Roots(NamedTuple):
    real: Array
    imaginary: Array

    @classmethod
    def empty(cls, most: int) -> "Roots":
        return cls(*aligned(2, padded(most)))

    @classmethod
    def of(cls, values: Array) -> "Roots":
        roots = cls.empty(len(values))
        roots.real[: len(values)], roots.imaginary[: len(values)] = values.real, values.imag
        return roots


@inlined
def block(roots: Roots, start: int) -> Complex:
    return Complex(load(roots.real, start), load(roots.imaginary, start))


@inlined
def deflate(rate: Complex, z: Complex, roots: Roots, count: int) -> tuple[Complex, Lanes]:
    """Take the other roots out of p'/p; also returns the sum of their inverse squared distances."""
    crowding = 1.0 / norm(z)
    for other in range(count):
        gap = Complex(z.re - roots.real[other], z.im - roots.imaginary[other])
        closeness = where(norm(gap) > 0.0, 1.0 / norm(gap), 0.0)
        rate = rate - inverse(gap, closeness)
        crowding = crowding + closeness
    return rate, crowding


@inlined
def step(
    roots: Roots, start: int, count: int, rate: Complex, rests: Mask, tolerance: float
) -> tuple[bool, bool]:
    """Move a block of roots, but for those that rest. Returns whether they have settled, and
    whether each has done so apart from the others.

    A step that is `tolerance` times the distance to the next root leaves about its cube as error.
    """
    z = block(roots, start)
    rate, crowding = deflate(rate, z, roots, count)
    spare = lane_numbers() > count - start - 1
    length = 1.0 / norm(rate)
    moved = z - inverse(rate, length)
    store(roots.real, start, where(rests | spare, z.re, moved.re))
    store(roots.imaginary, start, where(rests | spare, z.im, moved.im))
    apart = spare | (length * crowding < tolerance**2)
    return every(apart | rests | (length < norm(z) * _CLUSTERED**2)), every(apart)
