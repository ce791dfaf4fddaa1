"""Knots for limits that follow a transfer function, so close that lines between them will do."""

import math
from collections.abc import Callable

import numpy as np

from gpsfs.jit.policy import Array

MAX_KNOTS = 20_000
# Of the distance between the limits. It is half of the thousandth that is promised, since the
# error is only tried at a few places.
_ALLOWED_ERROR = 5e-4
_TRIED_SHARES = (0.25, 0.5, 0.75)  # of an interval; the middle alone would miss an S-shaped bend
_KNOTS_PER_DECADE = 4  # to begin with
_LOWEST_OMEGA = 1e-60

# Gives knots for frequencies in rad/s.
KnotsAt = Callable[[Array], Array]


def sample_limits(knots_at: KnotsAt, start: float, end: float, roots: Array) -> Array:
    """Knots from `start` to `end`, for limits that change quickly only near these roots."""
    if start == 0:
        start = _nearly_zero(knots_at, end, roots)
    knots = knots_at(_first_omegas(start, end, roots))
    while True:
        is_coarse = _is_coarse(knots, knots_at)
        if not is_coarse.any():
            return knots
        omegas = knots["omega"]
        middles = np.sqrt(omegas[:-1] * omegas[1:])[is_coarse]
        finer = np.union1d(omegas, middles)
        if len(finer) > MAX_KNOTS or len(finer) == len(omegas):
            raise ValueError(
                f"it takes more than {MAX_KNOTS:,} points to follow it so closely; "
                "allow a wider distance from it, or narrow the band"
            )
        knots = knots_at(finer)


def _nearly_zero(knots_at: KnotsAt, end: float, roots: Array) -> float:
    """A frequency below which the limits are as good as level."""
    omega = float(np.abs(roots).min(initial=end)) / 100
    at_zero = knots_at(np.zeros(1))
    while omega > _LOWEST_OMEGA and _is_off(at_zero, knots_at(np.array([omega]))).any():
        omega /= 10
    return omega


def _first_omegas(start: float, end: float, roots: Array) -> Array:
    """An even grid, and points around each resonance, which that could step over."""
    count = math.ceil(_KNOTS_PER_DECADE * math.log10(end / start)) + 1
    omegas = [np.geomspace(start, end, count)]
    for root in roots[roots.imag > 0]:
        distances = abs(root.real) * 4.0 ** np.arange(20)
        distances = distances[distances < root.imag / 2]
        omegas += [root.imag - distances, np.array([root.imag]), root.imag + distances]
    return np.unique(np.clip(np.concatenate(omegas), start, end))


def _is_coarse(knots: Array, knots_at: KnotsAt) -> Array:
    """For each interval, whether a straight line across it strays too far."""
    left = knots[:-1]
    right = knots[1:]
    is_coarse = np.zeros(len(left), bool)
    for share in _TRIED_SHARES:
        exact = knots_at(left["omega"] * (right["omega"] / left["omega"]) ** share)
        straight = exact.copy()
        for side in ("floor", "ceiling"):
            straight[side] = (1 - share) * left[side] + share * right[side]
        is_coarse |= _is_off(exact, straight)
    return is_coarse


def _is_off(exact: Array, near: Array) -> Array:
    allowed = _ALLOWED_ERROR * (exact["ceiling"] - exact["floor"])
    is_floor_off = np.abs(near["floor"] - exact["floor"]) > allowed
    return np.asarray(is_floor_off | (np.abs(near["ceiling"] - exact["ceiling"]) > allowed))
