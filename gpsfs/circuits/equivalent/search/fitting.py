"""A circuit held against points. The residuals are the parts of (Z − measured), each weighted.

The *misfit* is the root of their summed squares over the number of points. With the default
weights that is the root mean square of |Z − measured| / |measured|.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.equivalent.measurements.points import Points
from gpsfs.circuits.equivalent.model.circuit import VALUE
from gpsfs.circuits.equivalent.model.response import ResponseBuffers, find_response
from gpsfs.circuits.equivalent.search.conventions import new_member_counts, unusualness
from gpsfs.circuits.equivalent.search.vocabulary import OpcodeTables
from gpsfs.gp.fitting import CONTINUOUS, Fitting, Trial, Unknowns
from gpsfs.gp.population import Population, genes_of
from gpsfs.jit.policy import Array, kernel


class _Targets(NamedTuple):
    """The points, by [real or imaginary part, point]. A step response has only the first."""

    values: Array
    weights: Array


class Assessment(NamedTuple):
    """What some circuits are judged by. Each array is by individual."""

    misfits: Array
    # Of each residual with its neighbour. It is near 0 for noise, and near 1 for a wrong curve.
    correlations: Array
    unusualness: Array


class PointsFitting(Fitting):
    """The residuals on one set of points. A circuit of more than `most_parameters` has none."""

    has_jacobian = True
    longest_step = 2.0
    patience = 6

    def __init__(self, tables: OpcodeTables, points: Points, most_parameters: int) -> None:
        self.residuals = points.number_count
        self._tables = tables
        parts = 1 if points.is_step else 2
        self._targets = _Targets(
            values=np.array([points.values.real, points.values.imag][:parts]),
            weights=np.array([points.weights.real, points.weights.imag][:parts]),
        )
        self._buffers = ResponseBuffers.create(points.omegas, most_parameters)
        self._member_counts = new_member_counts(len(self._buffers.nodes))

    def evaluate(self, trial: Trial) -> None:
        _fill_trial(self._tables.codes, self._targets, self._buffers, trial)

    def assess(self, population: Population) -> Assessment:
        """Judge each individual with the values that it has."""
        results = Assessment(*np.zeros((3, len(population.spans))))
        codes = self._tables.codes
        _assess(codes, self._targets, self._buffers, self._member_counts, population, results)
        return results


class CircuitFitting(Fitting):
    """The residuals on several sets of points, each with its own values."""

    def __init__(
        self, tables: OpcodeTables, data_sets: Sequence[Points], most_parameters: int
    ) -> None:
        self._tables = tables
        self._data_sets = [PointsFitting(tables, points, most_parameters) for points in data_sets]
        self.residuals = max(each.residuals for each in self._data_sets)

    def data_sets(self) -> Sequence[PointsFitting]:
        return self._data_sets

    def unknowns(self, population: Population) -> Unknowns:
        return bounded(self._tables, population)

    def evaluate(self, trial: Trial) -> None:
        raise AssertionError("only the data sets are evaluated")


def bounded(tables: OpcodeTables, population: Population) -> Unknowns:
    """A packed population with the bounds of its constants."""
    opcodes = population.genes.opcodes
    of_constants = opcodes[tables.codes[opcodes] == VALUE]
    grids = np.full(len(of_constants), CONTINUOUS)
    return Unknowns(population, tables.lower[of_constants], tables.upper[of_constants], grids)


@kernel
def _fill_trial(codes: Array, targets: _Targets, buffers: ResponseBuffers, trial: Trial) -> None:
    parts, points = targets.values.shape
    for individual in trial.active:
        tree = genes_of(trial.population.genes, trial.population.spans[individual, 0])
        residuals = trial.residuals[individual]
        if len(tree.constants) > len(buffers.slopes):
            residuals[0] = np.nan
            continue

        find_response(codes, tree, points, buffers)
        jacobian = trial.jacobian[individual]
        for part in range(parts):
            for point in range(points):
                row = part * points + point
                weight = targets.weights[part, point]
                miss = buffers.impedance[0, part, point] - targets.values[part, point]
                residuals[row] = weight * miss
                for constant in range(len(tree.constants)):
                    jacobian[row, constant] = weight * buffers.slopes[constant, part, point]


@kernel
def _assess(
    codes: Array,
    targets: _Targets,
    buffers: ResponseBuffers,
    member_counts: Array,
    population: Population,
    results: Assessment,
) -> None:
    parts, points = targets.values.shape
    for index, spans in enumerate(population.spans):
        tree = genes_of(population.genes, spans[0])
        if len(tree.constants) > len(buffers.slopes):
            results.misfits[index] = np.inf
            continue

        node_count = find_response(codes, tree, points, buffers)
        squares = 0.0
        products = 0.0
        for part in range(parts):
            previous = 0.0
            for point in range(points):
                miss = buffers.impedance[0, part, point] - targets.values[part, point]
                residual = targets.weights[part, point] * miss
                squares += residual * residual
                products += residual * previous
                previous = residual
        results.misfits[index] = math.sqrt(squares / points)
        results.correlations[index] = products / squares if squares > 0 else 0.0
        results.unusualness[index] = unusualness(buffers.nodes[:node_count], member_counts)
