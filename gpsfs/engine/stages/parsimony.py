"""Selection for small individuals. The fitness that parents are chosen on is

    merit(error) + price * size + crowding * log2(1 + rank among those of the same size)

where the merit is the error on another scale, and `Problem.sizes` counts the size. The best
individual of each size has the rank 0.
"""

import sys

import numpy as np

from gpsfs.engine.generation import Generation
from gpsfs.engine.search_keys import SearchKeys
from gpsfs.gp.cohort import ranks_among_equals
from gpsfs.gp.problem import Problem, log_above
from gpsfs.jit.policy import Array

_CYCLE_GENERATIONS = 16


class Parsimony:
    """The fitness rule that puts a price on size."""

    def __init__(self, keys: SearchKeys, problem: Problem) -> None:
        self._problem = problem
        self._steady_price = keys.parsimony or 0.0
        self._shrinking_price = keys.shrink_parsimony
        self._crowding = keys.size_crowding or 0.0

    def fitness(self, generation: Generation) -> Array:
        """Each individual's fitness by the formula above."""
        cohort = generation.cohort
        sizes = self._problem.sizes(cohort.population)
        with np.errstate(over="ignore"):
            merit = self._merit(generation)
            fitness = merit + self._price(generation) * sizes
        if self._crowding:
            fitness += self._crowding * np.log2(1 + ranks_among_equals(sizes, fitness))
        return np.asarray(fitness)

    def _merit(self, generation: Generation) -> Array:
        """The errors on the problem's own scale."""
        return self._problem.merit(generation.cohort.scores.standardized)

    def _price(self, generation: Generation) -> float:
        """Once the problem is solved, the price rises in cycles.

        A steady high price would starve the search, and a steady low one never strips a solution.
        """
        if generation.archive.solved_at is None or self._shrinking_price is None:
            return self._steady_price
        step = generation.number % _CYCLE_GENERATIONS + 1
        return self._shrinking_price * step / _CYCLE_GENERATIONS


class RelativeParsimony(Parsimony):
    """The same for errors in any unit: a node has to earn a share of the error."""

    def _merit(self, generation: Generation) -> Array:
        """Once the run has a solution, nothing is gained by an error below that one's."""
        archive = generation.archive
        good_enough = -np.inf if archive.solved_at is None else archive.best.standardized
        return relative_merit(generation.cohort.scores.standardized, good_enough)


def relative_merit(errors: Array, good_enough: float = -np.inf) -> Array:
    """The logarithms of errors, counted from 0 at the least of them or at `good_enough`."""
    floor = max(errors.min(), good_enough)
    if floor < 0:  # a negative fitness has no logarithm, but its relative gap to the best has
        with np.errstate(over="ignore"):
            return np.asarray(np.log1p((np.maximum(errors, floor) - floor) / -floor))
    return log_above(errors, min(max(floor, sys.float_info.min), sys.float_info.max))
