"""Exchanges of individuals between subpopulations."""

from collections.abc import Callable

import numpy as np

from gpsfs.engine.cohort import Cohort
from gpsfs.engine.topology import Route
from gpsfs.gp.population import Population
from gpsfs.gp.randomness import Purpose, Stream
from gpsfs.gp.selection.base import Pool, Selection
from gpsfs.jit.policy import Array
from gpsfs.sfs.labels import composite_labels


def exchange(
    cohort: Cohort,
    routes: list[Route],
    size: int,
    stream: Stream,
    evaluate: Callable[[Cohort, Array], None],
) -> Cohort:
    """Follow the routes in order. An arrival can't be replaced, but can be sent on."""
    genes, spans = cohort.population.genes, cohort.population.spans.copy()
    scores, labels = cohort.scores.take(np.arange(len(spans))), cohort.labels.copy()
    everyone = Cohort(Population(genes, spans), scores, labels)
    arrived = np.zeros(len(spans), bool)
    for number, route in enumerate(routes):
        own = stream.for_(Purpose.EXCHANGE).fork(number)
        places = _places(route, everyone, arrived, size, own.fork(0))
        incoming = spans[places]
        for branch, (subpop, select, trees) in enumerate(route.sources, 1):
            donors = _choose(select, everyone, subpop, size, route.count, own.fork(branch))
            incoming[:, trees] = spans[donors][:, trees]
        spans[places], arrived[places] = incoming, True
        if route.composite:
            labels[places] = composite_labels(stream.generation, len(spans))[places]
            evaluate(
                everyone,
                np.bincount(places, minlength=len(spans)).astype(np.uint8),
            )
        else:
            for column in (*scores, labels):
                column[places] = column[donors]
    return everyone


def _choose(
    select: Selection, cohort: Cohort, subpop: int, size: int, count: int, stream: Stream
) -> Array:
    own = slice(subpop * size, (subpop + 1) * size)
    sizes = Population(cohort.population.genes, cohort.population.spans[own]).sizes()
    pool = Pool.of(cohort.scores.standardized[own], 1)._replace(
        sizes=sizes, errors=cohort.scores.errors[own]
    )
    return select.select(pool, np.zeros(count, np.int64), stream) + subpop * size


def _places(route: Route, cohort: Cohort, arrived: Array, size: int, stream: Stream) -> Array:
    """Distinct individuals that are no arrivals, in the order that the method comes up with them.

    A method that keeps choosing the same few is given up on, and the rest are taken in order.
    """
    everyone = np.arange(route.to * size, (route.to + 1) * size)
    for draws in (2 * route.count, 50 * size):
        drawn = _choose(route.toselect, cohort, route.to, size, draws, stream)
        candidates = np.concatenate([drawn, everyone])
        firsts = np.sort(np.unique(candidates, return_index=True)[1])
        firsts = firsts[~arrived[candidates[firsts]]][: route.count]
        if np.all(firsts < draws):
            break
    return np.asarray(candidates[firsts])
