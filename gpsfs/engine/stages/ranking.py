"""The stage that says who can be a parent, and on what fitness they are selected."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from gpsfs.engine.generation import Generation, History
from gpsfs.engine.methods import Sharing
from gpsfs.engine.pareto.objectives import objective_values
from gpsfs.engine.pareto.sorting import pareto_cost
from gpsfs.gp.objectives import Objective
from gpsfs.gp.problem import Problem
from gpsfs.gp.randomness import Purpose, Stream
from gpsfs.gp.selection.base import SelectionPool
from gpsfs.gp.views.group import Group, RunTerms
from gpsfs.jit.policy import Array

# Gives each individual's fitness before it is shared. Lower is better.
FitnessRule: TypeAlias = Callable[[Generation], Array]
# From a generation and that fitness, gives the shared fitness.
SharingRule: TypeAlias = Callable[[Generation, Array], Array]
# From the same, gives the structure table that the children inherit, and whether each individual
# can be a parent; None if all can.
PurgeRule: TypeAlias = Callable[[Generation, Array], tuple[Array, Array | None]]


class Ranking(NamedTuple):
    """A generation as selection sees it."""

    generation: Generation  # that of the parents
    pool: SelectionPool  # what selection methods choose from
    unshared: Array  # [slot]: the fitness before sharing, on which the elite is chosen
    history: History


class Ranker(NamedTuple):
    """The three rules that lead from errors to a pool of parents."""

    fitness_rule: FitnessRule
    sharing_rule: SharingRule
    purge_rule: PurgeRule
    terms: RunTerms

    def rank(self, parents: Generation) -> Ranking:
        """Turn a generation's errors into fitness, and share that to get the pool of parents."""
        cohort = parents.cohort
        unshared = self.fitness_rule(parents)
        shared = self.sharing_rule(parents, unshared)
        table, eligible = self.purge_rule(parents, unshared)

        pool = SelectionPool.of(shared, self.terms.subpops, eligible)._replace(
            sizes=cohort.population.sizes(),
            errors=cohort.scores.errors,
            everyone=Group(self.terms, cohort, parents.number, shared),
        )
        return Ranking(parents, pool, unshared, History(table, parents.improver_state))


def error_alone(generation: Generation) -> Array:
    """The fitness rule of a run without parsimony: the standardized fitness as it is."""
    return generation.cohort.scores.standardized


def by_dominance(
    objectives: Sequence[Objective], problem: Problem, subpops: int, generation: Generation
) -> Array:
    """The fitness rule of a run with several objectives: NSGA-II's rank and crowding."""
    return pareto_cost(objective_values(objectives, problem, generation.cohort), subpops)


def no_sharing(generation: Generation, fitness: Array) -> Array:
    """The sharing rule of plain GP."""
    return fitness


def named_sharing(
    method: Sharing, terms: RunTerms, seed: int, generation: Generation, fitness: Array
) -> Array:
    """The sharing rule that the key `sharing` names."""
    everyone = Group(terms, generation.cohort, generation.number, fitness)
    return method.shared(everyone, Stream(seed, generation.number + 1).for_purpose(Purpose.SHARE))


def no_purge(generation: Generation, fitness: Array) -> tuple[Array, None]:
    """The purge rule without SFS: everyone can be a parent."""
    return generation.census.table, None
