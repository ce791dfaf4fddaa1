"""Finding the corrupt points of a measurement.

A point is corrupt if it lies far from the Kramers–Kronig curve through the others, much further
than its neighbours do. That is decided before any circuit is tried, so that every circuit is
judged on the same points.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gpsfs.circuits.equivalent.measurements.kramers_kronig import smooth_fit
from gpsfs.circuits.equivalent.measurements.measurement import Measurement
from gpsfs.circuits.equivalent.measurements.points import Points, points_of, spread_indices
from gpsfs.jit.policy import Array

_LEAST_POINTS_TO_SCREEN = 12
_MOST_FIRST_POINTS = 1000  # through which the first curves are drawn
_SUSPECT_SHARE = 0.15  # so many points are set aside, and the curve is drawn without them
_SUSPECT_ROUNDS = 12
_NEIGHBOURS = 8  # on each side
# Times the median score. Each is 7 standard deviations of normal noise, in two parts or in one.
_CORRUPT_SCORE = 6
_CORRUPT_SCORE_OF_STEP = 10
_LEAST_CORRUPT_DEVIATION = 0.01  # instruments are hardly more accurate


class Screened(NamedTuple):
    """A measurement, sorted as its `points` are."""

    measurement: Measurement  # with the corrupt points
    is_corrupt: Array
    points: Points  # without them

    @property
    def corrupt(self) -> Measurement:
        """The points that are left out, in the order of their source."""
        corrupt = self.measurement.take(self.is_corrupt)
        return corrupt.take(np.argsort(corrupt.places))


def screened(measurement: Measurement, keeps_corrupt: bool) -> Screened:
    """Weigh the points, and leave out the corrupt ones unless they are to be kept."""
    measurement = measurement.by_rising_omega()
    points = points_of(measurement)
    is_corrupt = np.zeros(len(points.omegas), bool)
    if not keeps_corrupt and len(points.omegas) >= _LEAST_POINTS_TO_SCREEN:
        is_corrupt = _find_corrupt(points)
    return Screened(measurement, is_corrupt, points_of(measurement.take(~is_corrupt)))


def _find_corrupt(points: Points) -> Array:
    corrupt_score = _CORRUPT_SCORE_OF_STEP if points.is_step else _CORRUPT_SCORE
    is_trusted = np.zeros(len(points.omegas), bool)
    sample = spread_indices(points, _MOST_FIRST_POINTS)
    is_trusted[sample] = _without_suspects(points.take(sample))

    # The plainly sound come in first, since without them the curve is too unsure to judge an end.
    fit = smooth_fit(points, is_trusted)
    is_trusted |= np.abs(fit.deviations) < corrupt_score * fit.noise

    # Others that turn out to be sound are taken in, and the rest judged again with their help.
    for _ in range(2):
        fit = smooth_fit(points, is_trusted)
        noise = np.maximum(_local_medians(fit.scores), fit.noise)
        is_far = np.abs(fit.deviations) > _LEAST_CORRUPT_DEVIATION
        is_trusted |= ~(is_far & (fit.scores > corrupt_score * noise))
    return ~is_trusted


def _without_suspects(points: Points) -> Array:
    """The worst points are set aside a few at a time, since a run of them shields its members."""
    count = len(points.omegas)
    suspects = math.floor(_SUSPECT_SHARE * count)
    is_trusted = np.ones(count, bool)
    for batch in np.array_split(np.arange(suspects), _SUSPECT_ROUNDS)[:suspects]:
        scores = smooth_fit(points, is_trusted).scores
        worst_first = np.argsort(np.where(is_trusted, -scores, np.inf))
        is_trusted[worst_first[: len(batch)]] = False
    return is_trusted


def _local_medians(scores: Array) -> Array:
    """The median around each point. Near an end, it is that of the first or last window."""
    width = min(2 * _NEIGHBOURS + 1, len(scores))
    medians = np.median(sliding_window_view(scores, width), axis=1)
    return np.pad(medians, (width // 2, (width - 1) // 2), mode="edge")
