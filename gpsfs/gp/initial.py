"""The first generation: the `init` keys, and the population that follows from them."""

from collections.abc import Iterator

import numpy as np

from gpsfs.config.errors import Fault, InputError
from gpsfs.config.settings import Settings, key
from gpsfs.config.values import AnyCase, DepthRamp, DepthRange, ItemNumber, Positive
from gpsfs.gp.given_individuals import GivenTrees, given_faults, place_given
from gpsfs.gp.growth import GrowthMethod, GrowthRamp
from gpsfs.gp.language import Language
from gpsfs.gp.limits import Limits, LimitSettings, unknown_tree_faults
from gpsfs.gp.population import SPAN, Genes, Population
from gpsfs.gp.random_individuals import (
    RAMP_RECORD,
    CreationBuffers,
    CreationOutcome,
    CreationPlan,
    fill_batch,
)
from gpsfs.gp.randomness import Purpose, Stream
from gpsfs.jit.policy import Array

# Individuals are made in batches of about so many nodes. Their total size is not known beforehand,
# and a population that will not fit in memory is refused after its first batch.
_BATCH_NODES = 2_000_000


class TreeInit(Settings):
    """The keys under `init.tree[N]`."""

    method: AnyCase[GrowthMethod] | None = key(None, "init.method for tree N alone.")
    depth: DepthRamp | None = key(None, "init.depth for tree N alone.")


class InitSettings(Settings):
    """The keys under `init`."""

    method: AnyCase[GrowthMethod] = key(
        GrowthMethod.HALF_AND_HALF, "How the first trees are grown."
    )
    depth: DepthRamp = key(DepthRange(2, 6), "Their depth, drawn anew for each tree.")
    tree: dict[ItemNumber, TreeInit] = key({}, "")  # no help: the keys within have their own
    random_attempts: Positive = key(
        100, "So many oversize or duplicate individuals in a row are an error.", le=1_000_000
    )
    individuals: GivenTrees | None = key(
        None, "Individuals to start from, tree after tree; the rest of the population is random."
    )

    def faults(self, language: Language, limits: Limits, population_size: int) -> Iterator[Fault]:
        """What is wrong with these keys for a problem and a population of this total size."""
        yield from unknown_tree_faults("init.tree", self.tree, language)
        yield from given_faults(language, self.individuals or (), limits, population_size)

    def ramps(self, language: Language) -> Array:
        """The `GrowthRamp` of each tree, as an array of records."""
        ramps = []
        for number in range(len(language.trees)):
            own = self.tree.get(number, TreeInit())
            ramps.append(GrowthRamp.of(own.method or self.method, own.depth or self.depth))
        return np.array(ramps, RAMP_RECORD)


def create_population(
    language: Language,
    init: InitSettings,
    limit_settings: LimitSettings,
    shape: tuple[int, int],
    stream: Stream,
) -> Population:
    """A packed population of random individuals, and of those that the user gives.

    `shape` is the number of subpopulations and the size of each. Raises InputError if the keys
    don't allow so many distinct individuals within the limits, or if they would not fit in memory.
    """
    subpops, subpop_size = shape
    plan = CreationPlan(
        grammar=language.grammar,
        limits=limit_settings.limits(language),
        ramps=init.ramps(language),
        max_failures=init.random_attempts,
        subpop_size=subpop_size,
        stream=stream.for_purpose(Purpose.CREATE),
    )
    population = _random_population(plan, subpops * subpop_size, limit_settings)
    return place_given(language, init.individuals or (), population, subpops)


def _random_population(plan: CreationPlan, total: int, limit_settings: LimitSettings) -> Population:
    buffers = CreationBuffers.empty(plan, total)
    capacity = _BATCH_NODES + plan.limits.nodes
    batch_genes = Genes.empty(capacity, capacity)
    spans = np.zeros((total, len(plan.ramps)), SPAN)

    batches = []
    made = 0
    bytes_used = 0
    while made < total:
        batch = Population(batch_genes, spans[made:])
        outcome, count = fill_batch(plan, buffers, made, batch)
        made += count
        if outcome != CreationOutcome.ACCEPTED:
            raise InputError(_failure_fault(plan, outcome, made))

        batches.append(batch.extract(np.arange(count)))
        bytes_used += batches[-1].gene_bytes()
        expected_bytes = bytes_used * total / made  # of the whole population
        limit_settings.require_memory(expected_bytes)
    return Population.joined(batches)


def _failure_fault(plan: CreationPlan, outcome: int, failed_slot: int) -> Fault:
    if outcome == CreationOutcome.OVERSIZE:
        cause = "broke max_nodes or max_depth; lower the depth or raise the limits"
    else:
        distinct = failed_slot % plan.subpop_size
        cause = (
            f"were duplicates, after {distinct} distinct ones; raise the depth or lower pop_size"
        )
    return Fault(f"{plan.max_failures} random individuals in a row {cause}", "init.depth")
