"""Random individuals that are within the limits, and distinct within their subpopulation.

A tree that breaks its own limit is drawn again alone. An individual that has too many nodes in all,
or is a duplicate, is drawn again whole. Each of these is a failure, and too many failures for one
slot end the work. As in lil-gp, an individual that holds a constant never counts as a duplicate.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from gpsfs.gp.growth import GrowthBuffers, GrowthRamp, GrowthRequest, Subtree, grow, is_empty
from gpsfs.gp.language import Grammar, all_primitives_of
from gpsfs.gp.limits import Limits
from gpsfs.gp.population import Genes, Population, put_genes
from gpsfs.gp.randomness import Stream, new_generator, start_generator
from gpsfs.jit.hashing import extend_hash, find_entry, hash_table
from gpsfs.jit.policy import Array, inlined, kernel

# A `GrowthRamp` as an element of an array.
RAMP_RECORD = np.dtype([("least_depth", "i8"), ("greatest_depth", "i8"), ("chance_of_full", "f8")])


class CreationOutcome(IntEnum):
    """What became of the latest individual that was drawn."""

    ACCEPTED = 0
    OVERSIZE = 1
    DUPLICATE = 2


class CreationPlan(NamedTuple):
    """All that decides which individuals are made."""

    grammar: Grammar
    limits: Limits
    ramps: Array  # [tree]: RAMP_RECORD
    max_failures: int  # for one slot
    subpop_size: int
    stream: Stream


class CreationBuffers(NamedTuple):
    """Working memory, which lasts from one batch to the next."""

    growth: GrowthBuffers
    seen: Array  # a hash table of the accepted individuals that have no constant
    rng: Array

    @classmethod
    def empty(cls, plan: CreationPlan, individuals: int) -> "CreationBuffers":
        """Room for making a population of so many individuals."""
        growth = GrowthBuffers.empty(plan.limits.nodes, plan.grammar)
        return cls(growth, hash_table(individuals), new_generator())


class _Destination(NamedTuple):
    """Where one individual is written."""

    genes: Genes  # of the whole batch
    start: int  # the index of the individual's first opcode in them
    first_constant: int
    spans: Array  # [tree]


@kernel
def fill_batch(
    plan: CreationPlan, buffers: CreationBuffers, first_slot: int, batch: Population
) -> tuple[int, int]:
    """Write individuals for the slots from `first_slot` on, until the batch's spans or genes end.

    Returns a `CreationOutcome`, and how many were written. Any outcome but ACCEPTED means that
    the slot after those failed too often.
    """
    next_opcode = 0
    next_constant = 0
    for count, spans in enumerate(batch.spans):
        if next_opcode + plan.limits.nodes > len(batch.genes.opcodes):
            return CreationOutcome.ACCEPTED.value, count

        destination = _Destination(batch.genes, next_opcode, next_constant, spans)
        outcome = _fill_slot(plan, buffers, first_slot + count, destination)
        if outcome != CreationOutcome.ACCEPTED:
            return outcome, count

        last_tree = spans[-1]
        next_opcode = last_tree.start + last_tree.size
        next_constant = last_tree.first_constant + last_tree.constants
    return CreationOutcome.ACCEPTED.value, len(batch.spans)


@inlined
def _fill_slot(
    plan: CreationPlan, buffers: CreationBuffers, slot: int, destination: _Destination
) -> int:
    """Draw individuals until one is accepted or too many fail. Returns the last one's outcome."""
    start_generator(buffers.rng, plan.stream, slot)
    subpop = slot // plan.subpop_size
    failures = 0
    while True:
        fits, failures = _draw_individual(plan, buffers, destination, failures)
        if not fits:
            outcome = CreationOutcome.OVERSIZE.value
        elif _register_if_new(buffers.seen, subpop, destination):
            return CreationOutcome.ACCEPTED.value
        else:
            outcome = CreationOutcome.DUPLICATE.value

        failures += 1
        if failures >= plan.max_failures:
            return outcome


@inlined
def _draw_individual(
    plan: CreationPlan, buffers: CreationBuffers, destination: _Destination, failures: int
) -> tuple[bool, int]:
    """Write one random individual, tree by tree.

    Returns whether it is complete and within the limits, and `failures` plus the number of trees
    that were drawn again.
    """
    next_opcode = destination.start
    next_constant = destination.first_constant
    total_size = 0
    tree = 0
    while tree < len(destination.spans):
        grown = _grow_tree(plan, buffers, tree)
        if _breaks_own_limit(plan.limits, tree, grown):
            if failures + 1 >= plan.max_failures:
                return False, failures  # the caller counts this last one
            failures += 1
            continue

        total_size += len(grown.genes.opcodes)
        if is_empty(grown) or total_size > plan.limits.nodes:
            return False, failures

        span = destination.spans[tree]
        span.start = next_opcode
        span.first_constant = next_constant
        span.size = len(grown.genes.opcodes)
        span.constants = len(grown.genes.constants)
        span.depth = grown.height
        next_opcode, next_constant = put_genes(
            destination.genes, next_opcode, next_constant, grown.genes
        )
        tree += 1
    return True, failures


@inlined
def _grow_tree(plan: CreationPlan, buffers: CreationBuffers, tree: int) -> Subtree:
    """A random tree to be an individual's nth. It is empty if it would have too many nodes."""
    record = plan.ramps[tree]
    ramp = GrowthRamp(record.least_depth, record.greatest_depth, record.chance_of_full)
    request = GrowthRequest(
        primitive_set=all_primitives_of(tree),
        type=plan.grammar.root_types[tree],
        root=plan.grammar.root_opcodes[tree],
        max_nodes=plan.limits.tree_nodes[tree],
    )
    return grow(plan.grammar, request, ramp, buffers.growth, buffers.rng)


@inlined
def _breaks_own_limit(limits: Limits, tree: int, grown: Subtree) -> bool:
    """Whether a tree is too deep, or too large for a limit below that of the whole individual."""
    if is_empty(grown):
        return bool(limits.tree_nodes[tree] < limits.nodes)
    return bool(grown.height > limits.tree_depth[tree])


@inlined
def _register_if_new(seen: Array, subpop: int, individual: _Destination) -> bool:
    """Whether the individual just written is new to its subpopulation. It is added to `seen`."""
    for span in individual.spans:
        if span.constants > 0:
            return True

    digest = extend_hash(0, subpop)
    for span in individual.spans:
        for opcode in individual.genes.opcodes[span.start : span.start + span.size]:
            digest = extend_hash(digest, opcode)

    entry = seen[find_entry(seen, digest)]
    is_new = entry.value < 0  # which marks a free entry
    entry.key = digest
    entry.value = 0  # only marks the entry as taken
    return bool(is_new)
