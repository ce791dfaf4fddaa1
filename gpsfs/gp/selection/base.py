"""What a selection method is given, and what it returns."""

from abc import abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from gpsfs.config.methods import Method
from gpsfs.gp.randomness import Stream
from gpsfs.jit.policy import Array


class Pool(NamedTuple):
    """Who can be chosen. Subpopulation s has `members[bounds[s] : bounds[s + 1]]`, never none."""

    members: Array
    bounds: Array
    fitness: Array  # standardized, by individual; infinite where invalid
    sizes: Array = np.empty(0, np.int64)  # by individual
    errors: Array = np.empty((0, 0))  # [individual, fitness case], if the method needs them

    @classmethod
    def of(cls, fitness: Array, subpops: int, eligible: Array | None = None) -> "Pool":
        members = np.arange(len(fitness)) if eligible is None else np.flatnonzero(eligible)
        starts = np.arange(0, len(fitness) + 1, len(fitness) // subpops)
        return cls(members, members.searchsorted(starts), fitness)

    def ranked(self, worst_first: bool = False) -> "Pool":
        """The same pool with each subpopulation sorted; equals keep their order."""
        fitness = self.fitness[self.members]
        subpops = np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))
        order = np.lexsort((-fitness if worst_first else fitness, subpops))
        return self._replace(members=self.members[order])


class Selection(Method):
    needs_cases: ClassVar[bool] = False

    @abstractmethod
    def select(self, pool: Pool, draws: Array, stream: Stream) -> Array:
        """One individual for each of `draws`, which names subpopulations in rising order."""
