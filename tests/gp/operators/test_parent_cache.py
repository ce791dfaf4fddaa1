"""The cache of facts about parents must make room for any two of them."""

import numpy as np

from gpsfs.gp.limits import LimitSettings
from gpsfs.gp.operators.context import BreedingBuffers, BreedingContext, BreedingJobs
from gpsfs.gp.operators.crossover import Crossover
from gpsfs.gp.operators.lineage import Change, Lineage
from gpsfs.gp.operators.points import Focus
from gpsfs.gp.population import Genes, Population
from gpsfs.gp.randomness import Stream
from gpsfs.gp.sexpr import read_individual
from tests.support import language

TREE_SIZE = 1001
INDIVIDUALS = 2100  # with two trees each, more nodes than the cache holds


def test_parents_that_an_exchange_has_made_larger_than_max_nodes():
    toy = language("g: a -> a", "c: -> a", trees=2, parameters=("c",))
    limits = LimitSettings(max_nodes=TREE_SIZE).limits(toy)
    chain = "(g " * (TREE_SIZE - 1) + "0.5" + ")" * (TREE_SIZE - 1)
    parent = read_individual(toy, [chain, chain])
    spans = parent.spans.repeat(INDIVIDUALS, axis=0)

    context = BreedingContext(
        grammar=toy.grammar,
        limits=limits,
        parents=Population(parent.genes, spans),
        children=Population(Genes.empty(0, 0), spans.copy()),
        lineage=Lineage(np.empty(INDIVIDUALS, np.int64), np.empty(INDIVIDUALS, np.uint8)),
        focus=np.full(INDIVIDUALS, Focus.PARAMETER, np.uint8),  # for which all trees are cached
        subpop_size=INDIVIDUALS,
        stream=Stream(1, 1),
    )
    buffers = BreedingBuffers.empty(toy.grammar, limits, INDIVIDUALS)
    pairs = np.arange(INDIVIDUALS).reshape(-1, 2)
    jobs = BreedingJobs(slots=np.arange(0, INDIVIDUALS, 2), parents=pairs)
    Crossover().prepare(toy)(context, buffers, jobs)

    cache = buffers.parent_cache
    assert cache.trees["start"].max() + TREE_SIZE < len(cache.entries.ends)
    assert np.all(context.lineage.changes == Change.NONE)
