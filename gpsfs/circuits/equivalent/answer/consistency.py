"""The verdict of the Kramers–Kronig test: could a linear, steady system have given the spectrum?

It could if the points scatter around the smooth curve, or around the fitted circuit, which is such
a system too. It could not if a run of neighbours lies to one side of both.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gpsfs.circuits.equivalent.measurements.kramers_kronig import smooth_fit
from gpsfs.circuits.equivalent.measurements.points import Points
from gpsfs.jit.policy import Array

_LEAST_POINTS = 10  # a curve comes near any fewer
_SHORTEST_RUN = 5
_RUN_SHARE = 0.07  # of the points
_TOLERATED_OFFSET = 0.005
_STANDARD_ERRORS = 4  # by which a run's mean must be off, besides


class Consistency(NamedTuple):
    """The outcome for one spectrum."""

    passes: bool
    offset: float  # the mean deviation of the worst run, as a share of the modulus
    hertz: float  # where that run is
    deviations: Array  # of each point from the smooth curve, weighted


def consistency_of(points: Points, circuit_residuals: Array) -> Consistency | None:
    """The outcome, or None for a step response or for too few points."""
    if points.is_step or len(points.omegas) < _LEAST_POINTS:
        return None
    deviations = smooth_fit(points).deviations
    outcomes = [_worst_run(points, each) for each in (deviations, circuit_residuals)]
    best = min(outcomes, key=lambda outcome: (not outcome.passes, outcome.offset))
    return best._replace(deviations=deviations)


def _worst_run(points: Points, deviations: Array) -> Consistency:
    length = max(_SHORTEST_RUN, round(_RUN_SHARE * len(deviations)))
    offsets = np.abs(sliding_window_view(deviations, length).mean(axis=1))
    # The steps between neighbours have twice the variance of the noise, and none of a slow drift.
    squared_steps = np.abs(np.diff(deviations)) ** 2
    local_variances = sliding_window_view(squared_steps, length - 1).mean(axis=1) / 2
    variances = np.maximum(local_variances, np.median(local_variances))
    limits = np.maximum(_STANDARD_ERRORS * np.sqrt(variances / length), _TOLERATED_OFFSET)

    is_off = offsets > limits
    worst = int(np.argmax(offsets * is_off if is_off.any() else offsets))
    hertz = float(points.omegas[worst + length // 2] / math.tau)
    return Consistency(not is_off.any(), float(offsets[worst]), hertz, deviations)
