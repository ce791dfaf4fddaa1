"""The stage in which subpopulations exchange individuals, along the routes of `topology.py`.

An *arrival* is a migrant in its new slot, and its *donors* are those whose trees it has copies of.
"""

import numpy as np

from gpsfs.engine.cohort import Cohort, first_occurrences
from gpsfs.engine.generation import Generation
from gpsfs.engine.stages.scoring import Scorer
from gpsfs.engine.topology import Route
from gpsfs.gp.population import Population
from gpsfs.gp.randomness import Purpose, Stream
from gpsfs.gp.selection.base import Selection, SelectionPool
from gpsfs.jit.policy import Array
from gpsfs.sfs.labels import composite_labels
from gpsfs.sfs.table import take_census

# To find distinct individuals to replace, a selection method first gets two draws for each. If
# those are not enough, it gets so many that even an unlikely individual is drawn.
_DRAWS_PER_ARRIVAL = 2
_DRAWS_PER_MEMBER = 50


def no_migration(last: Generation) -> Generation:
    """The stage of a run whose subpopulations, if it has several, keep to themselves."""
    return last


def migrate(
    routes: list[Route], interval: int, seed: int, scorer: Scorer, last: Generation
) -> Generation:
    """The generation after its exchanges, which take place in every `interval`th but the 0th."""
    if last.number == 0 or last.number % interval != 0:
        return last
    cohort = exchange(last.cohort, routes, scorer, Stream(seed, last.number + 1))
    census = take_census(last.census.table, cohort.labels, cohort.scores.standardized, last.number)
    return last._replace(cohort=cohort, census=census)


def exchange(before: Cohort, routes: list[Route], scorer: Scorer, stream: Stream) -> Cohort:
    """The cohort after all routes, in order. An arrival can't be replaced, but can be sent on."""
    total = len(before.labels)
    subpop_size = scorer.subpop_size
    # An arrival shares its genes with its donor, so only the spans and the columns are copied.
    genes = before.population.genes
    spans = before.population.spans.copy()
    scores = before.scores.take(np.arange(total))
    cohort = Cohort(Population(genes, spans), scores, before.labels.copy())
    has_arrived = np.zeros(total, bool)

    for number, route in enumerate(routes):
        route_stream = stream.for_purpose(Purpose.EXCHANGE).fork(number)
        slots = _slots_to_replace(route, cohort, has_arrived, subpop_size, route_stream.fork(0))
        arriving_spans = spans[slots]
        for branch, source in enumerate(route.sources, start=1):
            source_stream = route_stream.fork(branch)
            donors = _select(
                source.select, cohort, source.subpop, subpop_size, route.count, source_stream
            )
            arriving_spans[:, source.trees] = spans[donors][:, source.trees]

        population = Population(genes, arriving_spans)
        if route.is_composite:
            labels = composite_labels(stream.generation, total)[slots]
            arrivals = scorer.score(population, labels, slots)
        else:  # there was only one source, whose donors are copied whole
            arrivals = Cohort(population, cohort.scores.take(donors), cohort.labels[donors])
        _overwrite(cohort, slots, arrivals)
        has_arrived[slots] = True
    return cohort


def _overwrite(cohort: Cohort, slots: Array, arrivals: Cohort) -> None:
    """Put the arrivals, whose genes are among the cohort's, into its `slots`."""
    cohort.population.spans[slots] = arrivals.population.spans
    cohort.labels[slots] = arrivals.labels
    for column, arriving in zip(cohort.scores, arrivals.scores, strict=True):
        column[slots] = arriving


def _select(
    method: Selection, cohort: Cohort, subpop: int, subpop_size: int, count: int, stream: Stream
) -> Array:
    """The slots of `count` individuals that a method draws from one subpopulation."""
    start = subpop * subpop_size
    members = slice(start, start + subpop_size)
    population = Population(cohort.population.genes, cohort.population.spans[members])
    pool = SelectionPool.of(cohort.scores.standardized[members], subpops=1)
    pool = pool._replace(sizes=population.sizes(), errors=cohort.scores.errors[members])
    return start + method.select(pool, np.zeros(count, np.int64), stream)


def _slots_to_replace(
    route: Route, cohort: Cohort, has_arrived: Array, subpop_size: int, stream: Stream
) -> Array:
    """Distinct slots that hold no arrivals, in the order that the route's method draws them.

    A method that keeps choosing the same few is given up on, and the rest are taken in order.
    """
    for draws in (_DRAWS_PER_ARRIVAL * route.count, _DRAWS_PER_MEMBER * subpop_size):
        drawn = _select(route.toselect, cohort, route.to, subpop_size, draws, stream)
        slots = _distinct(drawn[~has_arrived[drawn]])
        if len(slots) >= route.count:
            return slots[: route.count]

    members = np.arange(route.to * subpop_size, (route.to + 1) * subpop_size)
    others = members[~has_arrived[members]]
    return _distinct(np.concatenate([slots, others]))[: route.count]


def _distinct(slots: Array) -> Array:
    """Each slot once, in the order of first appearance."""
    return np.asarray(slots[first_occurrences(slots)])
