"""One circuit's values for every measurement, fitted to the end and on all of its points."""

import math
from collections.abc import Sequence

import numpy as np

from gpsfs.circuits.equivalent.measurements.points import Points, thinned
from gpsfs.circuits.equivalent.search.fitting import PointsFitting
from gpsfs.circuits.equivalent.search.space import SearchSpace
from gpsfs.circuits.equivalent.search.starts import fresh_starts
from gpsfs.gp.fitting import Unknowns
from gpsfs.gp.population import Population
from gpsfs.jit.policy import Array
from gpsfs.least_squares.data_sets import with_constants_of
from gpsfs.least_squares.fitter import Fitter

_EVALUATIONS = 400
_PATIENCE = 25
_MOST_POINTS_OF_TRIALS = 300
_MOST_SOLUTIONS_ON_ALL_POINTS = 4
_FRESH_STARTS = 48
_SAME_CONSTANTS = 2  # decimals: ends that agree so far are one solution
_RIVAL_SQUARES = 4  # by which the summed squares, in variances, can rise within a 95% interval
_ROUNDING = 1e-9  # of a misfit


def final_solutions(
    space: SearchSpace, individual: Population, all_points: Sequence[Points]
) -> list[Array]:
    """For each measurement, constants by [solution, parameter]: the best, and then its rivals.

    Each measurement starts from the values of the one before it, so that the values change smoothly
    through a series. Other starts win only if they end clearly nearer. A rival ends about as near.
    """
    _, searched = space.circuit_of(individual)
    tree = with_constants_of(individual, 0, space.data_sets)
    previous = searched[0]
    all_solutions = []
    for points in all_points:
        sample = thinned(points, _MOST_POINTS_OF_TRIALS)
        fresh = fresh_starts(space.tables, tree.genes, sample, _FRESH_STARTS)
        starts = np.vstack([previous, searched, fresh])
        solutions = _near_the_best(*_fit(space, tree, starts, sample), sample)
        if sample is not points:
            starts = solutions[:_MOST_SOLUTIONS_ON_ALL_POINTS]
            solutions = _near_the_best(*_fit(space, tree, starts, points), points)
        all_solutions.append(solutions)
        previous = solutions[0]
    return all_solutions


def _near_the_best(ends: Array, misfits: Array, points: Points) -> Array:
    """The distinct ends that the points can't tell from the best one, in their order."""
    limit = np.nanmin(misfits) * math.sqrt(1 + _RIVAL_SQUARES / points.number_count) + _ROUNDING
    near = ends[misfits <= limit]
    _, firsts = np.unique(near.round(_SAME_CONSTANTS), axis=0, return_index=True)
    return np.asarray(near[np.sort(firsts)])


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
