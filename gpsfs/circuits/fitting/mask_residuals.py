"""Residuals that lead a filter's gain into its mask, the limits that `goals/mask.py` describes.

Each is the gain's weighted excess over the mask at one frequency, in dB, and is 0 within the mask.
The mask is narrowed a little, so that a fitted response holds it between those frequencies too.
"""

import math
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.analysis.response import differentiate_gain, gain, transfer_function
from gpsfs.circuits.analysis.sensitivity import slope_in_lane
from gpsfs.circuits.fitting.base import CircuitBuffers, CircuitFitting
from gpsfs.circuits.growth.development import Development, develop
from gpsfs.circuits.growth.tables import NONE
from gpsfs.gp.fitting import Trial
from gpsfs.jit.lanes import WIDTH, Lanes, aligned_zeros, load, store, where
from gpsfs.jit.policy import Array, inlined, kernel

_POINTS_PER_BAND = 3 * WIDTH
_DECIBELS_PER_DECADE = 20  # turns d(log gain) / d(log value) into dB for each unit of a constant

# A pass band is one with a floor. A stop band has only a ceiling, and a decibel matters less there.
_PASS_BAND_MARGIN = 0.02  # dB by which each limit is moved inward
_STOP_BAND_MARGIN = 0.2
_MOST_MARGIN = 0.03  # of the room between floor and ceiling
_PASS_BAND_WEIGHT = 1.0
_STOP_BAND_WEIGHT = 0.25


class _MaskPoints(NamedTuple):
    """Where the fit looks, and what it wants there. All arrays go by residual."""

    omegas: Array  # in rad/s
    floors: Array
    ceilings: Array
    weights: Array


class MaskFitting(CircuitFitting):
    """Fits a circuit's values to a mask, as `mask_array` gives it."""

    def __init__(self, development: Development, bands: Array) -> None:
        super().__init__(development)
        self._points = _mask_points(bands)
        self._given_output = development.embryo.output_index()
        self.residuals = len(self._points.omegas)

    def evaluate(self, trial: Trial) -> None:
        _fill_residuals(self._points, self._given_output, trial, self.buffers)


def _mask_points(bands: Array) -> _MaskPoints:
    # Ripples crowd toward the edges of a band, and so do these places, which go from 0 to 1.
    places = (1 - np.cos(np.linspace(0, np.pi, _POINTS_PER_BAND))) / 2

    omegas, floors, ceilings, weights = aligned_zeros(4, len(bands), _POINTS_PER_BAND)
    for index, (start, shown_start, end, floor, ceiling) in enumerate(bands.tolist()):
        omegas[index, 0] = start  # which is below `shown_start` for a band from 0 Hz
        omegas[index, 1:] = shown_start * (end / shown_start) ** places[1:]

        is_pass_band = floor > -math.inf
        margin = _PASS_BAND_MARGIN if is_pass_band else _STOP_BAND_MARGIN
        margin = min(_MOST_MARGIN * (ceiling - floor), margin)
        floors[index] = floor + margin
        ceilings[index] = ceiling - margin
        weights[index] = _PASS_BAND_WEIGHT if is_pass_band else _STOP_BAND_WEIGHT
    return _MaskPoints(omegas.ravel(), floors.ravel(), ceilings.ravel(), weights.ravel())


@kernel
def _fill_residuals(
    points: _MaskPoints, given_output: int, trial: Trial, buffers: CircuitBuffers
) -> None:
    """Fill the residuals and Jacobians of the active fits.

    `given_output` is the output's index in the embryo.
    """
    graph = buffers.graph
    for fit in trial.active:
        size = develop(buffers.tables, trial.population, fit, graph, rounds_to_series=False)
        network = graph.network[:size]
        output = graph.index_of_given[given_output]
        transfer = transfer_function(network, output, buffers.fraction, buffers.term_values)
        residuals = trial.residuals[fit]
        jacobian = trial.jacobian[fit]

        for start in range(0, len(residuals), WIDTH):
            omega = load(points.omegas, start)
            decibels = gain(transfer, omega)
            excess = _excess(decibels, load(points.floors, start), load(points.ceilings, start))
            store(residuals, start, excess * load(points.weights, start))

            differentiate_gain(transfer, omega, buffers.sensitivities)
            for lane in range(WIDTH):
                row = start + lane
                is_outside = residuals[row] != 0
                factor = _DECIBELS_PER_DECADE * points.weights[row] if is_outside else 0.0
                # `number_of` says which constant, and so which column, has a node's value.
                for node, column in enumerate(graph.number_of[:size]):
                    if column != NONE:
                        slope = slope_in_lane(buffers.sensitivities, node, lane)
                        jacobian[row, column] = factor * slope.real


@inlined
def _excess(decibels: Lanes, floor: Lanes, ceiling: Lanes) -> Lanes:
    """How far a gain is above the ceiling or, with a minus sign, below the floor; else 0."""
    below = where(decibels < floor, decibels - floor, 0.0)
    return where(decibels > ceiling, decibels - ceiling, below)
