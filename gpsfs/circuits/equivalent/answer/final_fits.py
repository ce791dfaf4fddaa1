"""One circuit's values for every measurement, fitted to the end and on all of its points."""

import math
from collections.abc import Sequence

import numpy as np

from gpsfs.circuits.equivalent.measurements.points import Points, thinned
from gpsfs.circuits.equivalent.model.circuit import parameters_of
from gpsfs.circuits.equivalent.search.fitting import PointsFitting
from gpsfs.circuits.equivalent.search.space import SearchSpace
from gpsfs.gp.fitting import Unknowns
from gpsfs.gp.population import Population
from gpsfs.jit.policy import Array
from gpsfs.least_squares.data_sets import with_constants_of
from gpsfs.least_squares.fitter import Fitter

_EVALUATIONS = 400
_PATIENCE = 25
_MOST_POINTS_OF_TRIALS = 300
_SCATTERED_STARTS = 12
_SCATTER = 1.5  # the deviation of a logarithm


def final_constants(
    space: SearchSpace, individual: Population, all_points: Sequence[Points]
) -> Array:
    """The constants by [measurement, parameter].

    Each measurement starts from the values of the one before it, so that an element keeps its part
    through a series. Other starts win only if they end clearly nearer.
    """
    circuit, searched = space.circuit_of(individual)
    tree = with_constants_of(individual, 0, space.data_sets)
    scatter = _SCATTER * np.random.default_rng(0).normal(
        size=(_SCATTERED_STARTS, searched.shape[1])
    )
    scatter *= [parameter.is_logarithmic for parameter in parameters_of(circuit)]

    fitted = [searched[0]]
    for points in all_points:
        starts = np.vstack([fitted[-1], searched])
        if len(all_points) > 1:
            starts = np.vstack([starts, searched[0] + scatter])
        sample = thinned(points, _MOST_POINTS_OF_TRIALS)
        ends, misfits = _fit(space, tree, starts, sample)

        by_chance = math.exp(math.log(sample.number_count) / sample.number_count)
        is_near_enough = misfits <= by_chance * np.nanmin(misfits)
        best = ends[is_near_enough.argmax()]  # the first such
        if sample is not points:
            (best,), _ = _fit(space, tree, best[np.newaxis], points)
        fitted.append(best)
    return np.array(fitted[1:])


def _fit(
    space: SearchSpace, tree: Population, starts: Array, points: Points
) -> tuple[Array, Array]:
    """The constants and the misfit at which each start ends."""
    lower, upper = space.bounds_of(tree)
    copies = tree.extract(np.zeros(len(starts), np.int64))
    copies.genes.constants[:] = np.clip(starts, lower, upper).ravel()
    unknowns = Unknowns.unbounded(copies)
    unknowns.lower[:] = np.tile(lower, len(starts))
    unknowns.upper[:] = np.tile(upper, len(starts))

    fitting = PointsFitting(space.tables, points, starts.shape[1])
    fitting.patience = _PATIENCE
    Fitter(fitting, unknowns).fit(_EVALUATIONS)
    return copies.genes.constants.reshape(starts.shape), fitting.assess(copies).misfits
