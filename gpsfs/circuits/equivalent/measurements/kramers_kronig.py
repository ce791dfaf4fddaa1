"""The nearest curve that a linear, steady system could have given, with no circuit assumed.

This is the linear Kramers–Kronig test (Boukamp 1995; Schönleber et al. 2014). The curve is

    R + jωL + 1 / (jωC) + Σ R_k / (1 + jωτ_k)

with fixed time constants τ_k, evenly spaced in their logarithm, and any signs. Each term obeys the
Kramers–Kronig relations, so the sum does. It is fitted to the admittance too, which suits a
resonance of parts in parallel, and the nearer of the two counts.
"""

import math
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.equivalent.measurements.points import Points
from gpsfs.jit.policy import Array

_TERMS_PER_DECADE = 4  # which follow even an ideal arc to about 0.01%
_LEAST_TERMS = 8
_MARGIN = math.e  # the factor by which the time constants go beyond the measured range
_USUAL_TERM = 0.5  # at its largest, as a share of the whole
_LEAST_RIDGE = 1e-9


class SmoothFit(NamedTuple):
    """How far each point is from the curve."""

    deviations: Array  # point − curve, weighted
    # Their moduli, each over the deviation that noise of 1 would give there. That is less than 1
    # where the curve leans on the point, and more where it was not shown the point.
    scores: Array

    @property
    def noise(self) -> float:
        """The median score, which corrupt points don't move."""
        return float(np.median(self.scores))


def smooth_fit(points: Points, is_used: Array | None = None) -> SmoothFit:
    """Fit the curve to the points that are used, by default all, and hold each against it."""
    if is_used is None:
        is_used = np.ones(len(points.omegas), bool)
    terms = _terms(points, int(np.count_nonzero(is_used)))
    as_impedance = _fit(terms, points, is_used)
    if points.is_step:
        return as_impedance
    # Near a point Z0, an admittance Y stands for the impedance 2 Z0 − Z0² Y.
    as_admittance = _fit(terms * points.values[:, np.newaxis] ** 2, points, is_used)
    if as_impedance.noise <= as_admittance.noise:
        return as_impedance
    return as_admittance._replace(deviations=-as_admittance.deviations)


def _terms(points: Points, used: int) -> Array:
    """The terms by [point, term]. They are at most half as many as the numbers that are used."""
    omegas = points.omegas
    low = omegas.min() / _MARGIN
    high = omegas.max() * _MARGIN
    wanted = max(math.ceil(_TERMS_PER_DECADE * math.log10(high / low)), _LEAST_TERMS)
    most = used // 2 if points.is_step else used
    ratios = omegas[:, np.newaxis] / np.geomspace(low, high, max(min(wanted, most - 3), 0))
    if points.is_step:
        return np.column_stack([np.ones(len(omegas)), 1 / omegas, -np.expm1(-1 / ratios)])
    return np.column_stack([np.ones(len(omegas)), 1j * omegas, -1j / omegas, 1 / (1 + 1j * ratios)])


def _fit(terms: Array, points: Points, is_used: Array) -> SmoothFit:
    """Linear least squares, with a row for each real part and then for each imaginary one.

    No term of a passive circuit is much larger than the whole. A ridge says so, and keeps huge
    terms of opposite signs from following a corrupt point at an end of the range.
    """
    weighted_terms = points.weighted(terms.T).T
    rows = np.concatenate([weighted_terms.real, weighted_terms.imag])
    rows /= np.abs(rows).max(axis=0)
    weighted_values = points.weighted(points.values)
    targets = np.concatenate([weighted_values.real, weighted_values.imag])
    is_used_row = np.tile(is_used, 2)

    _, singular_values, directions = np.linalg.svd(rows[is_used_row], full_matrices=False)
    rotated = rows @ directions.T  # the columns of the rows that are used are now orthogonal
    free_fit = _solve(rotated / np.hypot(singular_values, _LEAST_RIDGE), targets, is_used_row)
    ridge = max(free_fit.noise / _USUAL_TERM, _LEAST_RIDGE)
    return _solve(rotated / np.hypot(singular_values, ridge), targets, is_used_row)


def _solve(rows: Array, targets: Array, is_used: Array) -> SmoothFit:
    """The fit for rows whose normal matrix, with its ridge, is the identity."""
    misses = targets - rows @ (rows[is_used].T @ targets[is_used])
    leverages = (rows**2).sum(axis=1)
    variances = np.where(is_used, 1 - leverages, 1 + leverages)
    squared_scores = misses**2 / np.maximum(variances, _LEAST_RIDGE)

    real_misses, imaginary_misses = misses.reshape(2, -1)
    scores = np.sqrt(squared_scores.reshape(2, -1).sum(axis=0))
    return SmoothFit(real_misses + 1j * imaginary_misses, scores)
