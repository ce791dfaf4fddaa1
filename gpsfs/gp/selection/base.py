"""What a selection method is.

A selection method is a class whose fields are its options. Its `select` makes many choices in a
single call, so plain NumPy is fast enough. docs/architecture.md shows how to add one.

`tournament.py` has a method with a kernel, and `double_tournament.py` one that builds on others.
"""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from gpsfs.config.methods import Method
from gpsfs.gp.randomness import Stream
from gpsfs.gp.views.group import Group
from gpsfs.jit.policy import Array


class SelectionPool(NamedTuple):
    """The individuals that can be chosen, and what is known about them.

    Not every individual need be a member, since SFS bars some from breeding. The members of
    subpopulation s are `members[bounds[s] : bounds[s + 1]]`, and there is always at least one.
    The other arrays cover the whole population, so a member's fitness is `fitness[member]`.
    """

    members: Array  # individuals, subpopulation by subpopulation
    bounds: Array  # [subpopulation]: where its members start, and at last where all of them end
    fitness: Array  # [individual]: standardized, so lower is better; infinite if it is invalid
    sizes: Array = np.empty(0, np.int64)  # [individual]: its number of nodes
    errors: Array = np.empty((0, 0))  # [individual, fitness case], if a method `needs_cases`
    everyone: Group | None = None  # all else that is known of each individual

    @classmethod
    def of(cls, fitness: Array, subpops: int, eligible: Array | None = None) -> "SelectionPool":
        """A pool of all individuals, or of those for which `eligible` is true."""
        members = np.arange(len(fitness)) if eligible is None else np.flatnonzero(eligible)
        subpop_size = len(fitness) // subpops
        slot_bounds = np.arange(0, len(fitness) + 1, subpop_size)
        return cls(members, members.searchsorted(slot_bounds), fitness)

    def subpop_count(self) -> int:
        """The number of subpopulations."""
        return len(self.bounds) - 1

    def member_counts(self) -> Array:
        """The number of members of each subpopulation."""
        return np.diff(self.bounds)

    def members_of(self, subpop: int) -> Array:
        """The members of one subpopulation."""
        return self.members[self.bounds[subpop] : self.bounds[subpop + 1]]

    def ranked(self, worst_first: bool = False) -> "SelectionPool":
        """The same pool with each subpopulation's members best first. Equals keep their order."""
        fitness = self.fitness[self.members]
        sort_key = -fitness if worst_first else fitness
        subpop_of_member = np.repeat(np.arange(self.subpop_count()), self.member_counts())
        order = np.lexsort((sort_key, subpop_of_member))  # by the last key first
        return self._replace(members=self.members[order])


class Selection(Method):
    """A way to choose individuals. A subclass sets `name`, and defines `select`."""

    @abstractmethod
    def select(self, pool: SelectionPool, draws: Array, stream: Stream) -> Array:
        """Choose one member of the pool for each draw, and return them as an array of int64.

        `draws` lists the subpopulation of each choice, in rising order: `[0, 0, 1]` asks for two
        members of subpopulation 0 and one of subpopulation 1. It may be empty. An individual may
        be chosen many times. The pool's arrays are only to be read.

        For a run to be repeatable, all randomness comes from `stream`. A stream gives the same
        numbers each time that it is used, so take `stream.fork(0)`, `stream.fork(1)` and so on
        if you need several sets of them.
        """
