"""The stage in which subpopulations exchange individuals: along routes, or as a rule says.

An *arrival* is a migrant in its new slot, and its *donors* are those whose trees it has copies of.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from gpsfs.engine.generation import Generation
from gpsfs.engine.methods import MigrationRule
from gpsfs.engine.stages.breeding import RandomIndividuals
from gpsfs.engine.stages.ranking import FitnessRule
from gpsfs.engine.stages.scoring import Scorer
from gpsfs.engine.topology import Route
from gpsfs.gp.cohort import Cohort, first_occurrences
from gpsfs.gp.pedigree import NOBODY, Source, migrant_ids, without_parents
from gpsfs.gp.population import Population
from gpsfs.gp.randomness import Purpose, Stream
from gpsfs.gp.selection.base import Selection, SelectionPool
from gpsfs.gp.views.group import Group, RunTerms
from gpsfs.jit.policy import Array
from gpsfs.sfs.labels import newcomer_labels
from gpsfs.sfs.table import take_census

# To find distinct individuals to replace, a selection method first gets two draws for each. If
# those are not enough, it gets so many that even an unlikely individual is drawn.
_DRAWS_PER_ARRIVAL = 2
_DRAWS_PER_MEMBER = 50

# Gives a generation's cohort after its migration.
Exchange: TypeAlias = Callable[[Generation, Stream], Cohort]


def no_migration(last: Generation) -> Generation:
    """The stage of a run whose subpopulations, if it has several, keep to themselves."""
    return last._replace(candidates=())


def migrate(exchange: Exchange, interval: int, seed: int, last: Generation) -> Generation:
    """The generation after its exchanges, which take place in every `interval`th but the 0th."""
    if last.number == 0 or last.number % interval != 0:
        return no_migration(last)
    cohort = exchange(last, Stream(seed, last.number + 1).for_purpose(Purpose.EXCHANGE))
    census = take_census(last.census.table, cohort.labels, cohort.scores.standardized, last.number)
    has_newcomers = (cohort.pedigree["born"] > last.number).any()
    candidates = (cohort,) if has_newcomers else ()
    return last._replace(cohort=cohort, census=census, candidates=candidates)


class RuleExchange(NamedTuple):
    """Migration by the rule that the key `migration.rule` names."""

    rule: MigrationRule
    fitness_rule: FitnessRule
    random_individuals: RandomIndividuals
    scorer: Scorer
    terms: RunTerms

    def exchange(self, last: Generation, stream: Stream) -> Cohort:
        """The cohort as the rule arranges it, with random individuals where it leaves room."""
        everyone = Group(self.terms, last.cohort, last.number, self.fitness_rule(last))
        arrangement = self.rule.arrangement(everyone, stream.fork(0))
        is_vacant = arrangement == NOBODY
        cohort = last.cohort.sharing_genes(np.where(is_vacant, 0, arrangement))
        slots = np.flatnonzero(is_vacant)
        if len(slots) == 0:
            return cohort
        population = self.random_individuals(len(slots), stream.fork(1))
        newcomers = _scored_newcomers(population, slots, last, Source.RANDOM, self.scorer)
        return cohort.with_replaced(slots, newcomers)


class RouteExchange(NamedTuple):
    """Migration along the routes of `topology.py`."""

    routes: list[Route]
    fitness_rule: FitnessRule  # for a generation of one subpopulation
    scorer: Scorer
    terms: RunTerms

    def exchange(self, last: Generation, stream: Stream) -> Cohort:
        """The cohort after all routes, in order. An arrival is never replaced, but is sent on."""
        total = len(last.cohort.labels)
        # An arrival shares its genes with its donor. This copy's columns are changed in place.
        now = last._replace(cohort=last.cohort.sharing_genes(np.arange(total)))
        has_arrived = np.zeros(total, bool)

        for number, route in enumerate(self.routes):
            route_stream = stream.fork(number)
            slots = self._slots_to_replace(route, now, has_arrived, route_stream.fork(0))
            _overwrite(now.cohort, slots, self._arrivals(route, now, slots, route_stream))
            has_arrived[slots] = True
        return now.cohort

    def _arrivals(self, route: Route, now: Generation, slots: Array, stream: Stream) -> Cohort:
        cohort = now.cohort
        spans = cohort.population.spans[slots]
        origins = cohort.pedigree["origin"][slots]
        for branch, source in enumerate(route.sources, start=1):
            source_stream = stream.fork(branch)
            donors = self._select(source.select, now, source.subpop, route.count, source_stream)
            if not route.is_composite:  # this is the only source, whose donors are copied whole
                return cohort.sharing_genes(donors)
            spans[:, source.trees] = cohort.population.spans[donors][:, source.trees]
            origins = np.minimum(origins, cohort.pedigree["origin"][donors])

        population = Population(cohort.population.genes, spans)
        arrivals = _scored_newcomers(population, slots, now, Source.MIGRATION, self.scorer)
        arrivals.pedigree["origin"] = origins
        return arrivals

    def _select(
        self, method: Selection, now: Generation, subpop: int, count: int, stream: Stream
    ) -> Array:
        """The slots of `count` individuals that a method draws from one subpopulation."""
        slots = self._slots_of(subpop)
        members = now.cohort.sharing_genes(slots)
        fitness = self.fitness_rule(now._replace(cohort=members))
        pool = SelectionPool.of(fitness, subpops=1)._replace(
            sizes=members.population.sizes(),
            errors=members.scores.errors,
            everyone=Group(self.terms, now.cohort, now.number, fitness, slots),
        )
        return np.asarray(slots[method.select(pool, np.zeros(count, np.int64), stream)])

    def _slots_to_replace(
        self, route: Route, now: Generation, has_arrived: Array, stream: Stream
    ) -> Array:
        """Distinct slots that hold no arrivals, in the order that the route's method draws them.

        A method that keeps choosing the same few is given up on, and the rest are taken in order.
        """
        members = self._slots_of(route.to)
        for draws in (_DRAWS_PER_ARRIVAL * route.count, _DRAWS_PER_MEMBER * len(members)):
            drawn = self._select(route.toselect, now, route.to, draws, stream)
            slots = _distinct(drawn[~has_arrived[drawn]])
            if len(slots) >= route.count:
                return slots[: route.count]

        others = members[~has_arrived[members]]
        return _distinct(np.concatenate([slots, others]))[: route.count]

    def _slots_of(self, subpop: int) -> Array:
        subpop_size = self.scorer.subpop_size
        return np.arange(subpop * subpop_size, (subpop + 1) * subpop_size)


def _scored_newcomers(
    population: Population, slots: Array, last: Generation, source: Source, scorer: Scorer
) -> Cohort:
    """Individuals that are no copies, for some slots of the generation `last`."""
    total = len(last.cohort.labels)
    number = last.number + 1
    labels = newcomer_labels(number, total)[slots]
    pedigree = without_parents(migrant_ids(number, total)[slots], number, source)
    return scorer.score(population, labels, slots)._replace(pedigree=pedigree)


def _overwrite(cohort: Cohort, slots: Array, arrivals: Cohort) -> None:
    """Put the arrivals, whose genes are among the cohort's, into its `slots`."""
    cohort.population.spans[slots] = arrivals.population.spans
    cohort.labels[slots] = arrivals.labels
    cohort.pedigree[slots] = arrivals.pedigree
    cohort.scores.put(slots, arrivals.scores)


def _distinct(slots: Array) -> Array:
    """Each slot once, in the order of first appearance."""
    return np.asarray(slots[first_occurrences(slots)])
