"""The stage that says who can be a parent, and on what fitness they are selected."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from gpsfs.engine.cohort import Cohort
from gpsfs.engine.generation import Generation, History
from gpsfs.gp.selection.base import SelectionPool
from gpsfs.jit.policy import Array
from gpsfs.sfs.table import Census

# Gives each individual's fitness before SFS shares it within structures. Lower is better.
FitnessRule: TypeAlias = Callable[[Generation], Array]
# From that fitness, the census and the number of subpopulations, gives the pool of parents and the
# structure table that the children inherit.
SharingRule: TypeAlias = Callable[[Array, Census, int], tuple[SelectionPool, Array]]


class Ranking(NamedTuple):
    """A generation as selection sees it."""

    parents: Cohort
    pool: SelectionPool  # what selection methods choose from
    unshared: Array  # [slot]: the fitness before sharing, on which the elite is chosen
    history: History


def rank(
    fitness_rule: FitnessRule, sharing_rule: SharingRule, subpops: int, parents: Generation
) -> Ranking:
    """Turn a generation's errors into fitness, and share that to get the pool of parents."""
    cohort = parents.cohort
    unshared = fitness_rule(parents)
    pool, table = sharing_rule(unshared, parents.census, subpops)
    pool = pool._replace(sizes=cohort.population.sizes(), errors=cohort.scores.errors)
    return Ranking(cohort, pool, unshared, History(table, parents.improver_state))


def error_alone(generation: Generation) -> Array:
    """The fitness rule of a run without parsimony: the standardized fitness as it is."""
    return generation.cohort.scores.standardized
