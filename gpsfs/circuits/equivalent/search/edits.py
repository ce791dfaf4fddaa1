"""The operator `edit` for circuits. Each edit replaces one part X of the parent:

    add an element    X  →  X-E  or  p(X,E)
    add a pair        X  →  X-p(R,E)  or  p(X,R-E)
    remove            A-B  or  p(A,B)  →  A
    exchange          E  →  another kind of element
    regroup           p(A,B)-C  →  p(A,B-C), and likewise for any two joins
    start afresh      X  →  X with new values

The rest of the circuit keeps its fitted values, so the child's fit starts near its end.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.equivalent.model.circuit import MAX_PARAMETERS, PARALLEL, SERIES, VALUE
from gpsfs.circuits.equivalent.model.elements import KIND_FACTS, Role
from gpsfs.circuits.equivalent.search.starts import (
    Sites,
    SubtreeWriter,
    draw_site,
    draw_start,
    start_like,
    start_subtree,
    write_afresh,
    write_element,
    write_genes,
    write_opcode,
)
from gpsfs.circuits.equivalent.search.vocabulary import PARALLEL_OPCODE, SERIES_OPCODE, OpcodeTables
from gpsfs.gp.growth import Subtree
from gpsfs.gp.node_facts import NodeFacts, find_node_facts, genes_between, greatest_depth
from gpsfs.gp.operators.children import copy_parent, replace_subtree
from gpsfs.gp.operators.context import BreedingBuffers, BreedingContext, BreedingJobs
from gpsfs.gp.operators.parents import Point, parent_tree
from gpsfs.gp.operators.points import begin_operation
from gpsfs.gp.population import Genes
from gpsfs.gp.randomness import integer_below, one_in, weighted
from gpsfs.jit.policy import Array, helper, inlined, kernel, signed

_ATTEMPTS = 20  # to find an edit that suits the parent
# The least and the greatest logarithm of a new element's share of the measured modulus.
_IN_SERIES = (-4.0, -0.5)
_IN_PARALLEL = (-0.5, 3.5)


class Edit(IntEnum):
    """The edits of the module's table."""

    ADD_ELEMENT = 0
    ADD_PAIR = 1
    REMOVE = 2
    EXCHANGE = 3
    REGROUP = 4
    START_AFRESH = 5


_CHANCES = {
    Edit.ADD_ELEMENT: 3.0,
    Edit.ADD_PAIR: 2.0,
    Edit.REMOVE: 3.0,
    Edit.EXCHANGE: 3.0,
    Edit.REGROUP: 2.5,
    Edit.START_AFRESH: 1.0,
}


class EditRules(NamedTuple):
    """Which edits are made, and of what."""

    tables: OpcodeTables
    sites: Sites
    chances: Array  # [edit]
    elements: Array  # the opcodes of those that may be added
    resistor: int  # the opcode of the R in a pair
    has_parallel: bool
    most_constants: int

    @classmethod
    def create(
        cls, tables: OpcodeTables, sites: Sites, most_parameters: int, is_given: bool
    ) -> "EditRules":
        """The rules for a vocabulary. A given circuit can only start afresh."""
        elements = np.flatnonzero(tables.codes >= 0)
        roles = KIND_FACTS["role"][tables.codes[elements]]
        has_parallel = PARALLEL in tables.codes
        edits = list(Edit)
        if is_given:
            edits = [Edit.START_AFRESH]
        elif not has_parallel:
            edits = [Edit.ADD_ELEMENT, Edit.REMOVE, Edit.START_AFRESH]
        return cls(
            tables=tables,
            sites=sites,
            chances=np.array([_CHANCES[edit] if edit in edits else 0.0 for edit in Edit]),
            elements=elements,
            resistor=int(elements[np.argmax(roles == Role.RESISTIVE)]),
            has_parallel=has_parallel,
            most_constants=most_parameters * len(sites.log_omegas),
        )


class _Parent(NamedTuple):
    """The parent's tree, and the node at which it is edited."""

    genes: Genes
    nodes: NodeFacts
    node: int


def edit_all(
    rules: EditRules, context: BreedingContext, buffers: BreedingBuffers, jobs: BreedingJobs
) -> None:
    """Fill the slot of each job with an edit of its parent."""
    data_sets = len(rules.sites.log_omegas)
    nodes = context.parents.largest_size() + (2 + data_sets) * MAX_PARAMETERS
    writer = SubtreeWriter(rules.tables, rules.sites, Genes.empty(nodes, nodes), np.zeros(2, int))
    scratch = (NodeFacts.empty(nodes + 1), np.empty(nodes + 1, np.uint32))
    _edit_all(rules, writer, scratch, np.ones(1), context, buffers, jobs)


@kernel
def _edit_all(
    rules: EditRules,
    writer: SubtreeWriter,
    scratch: tuple[NodeFacts, Array],
    tree_weights: Array,
    context: BreedingContext,
    buffers: BreedingBuffers,
    jobs: BreedingJobs,
) -> None:
    new_nodes, stack = scratch
    for job, slot in enumerate(jobs.slots):
        parent = jobs.parents[job, 0]
        begin_operation(context, buffers, slot, jobs.parents[job], tree_weights)
        genes, nodes = parent_tree(context, buffers, parent, 0)
        node = _write_any_edit(rules, writer, genes, nodes, buffers.rng)

        new = Genes(writer.room.opcodes[: writer.used[0]], writer.room.constants[: writer.used[1]])
        find_node_facts(new.opcodes, context.grammar.opcodes, new_nodes, stack)
        subtree = Subtree(new, signed(greatest_depth(new_nodes, 0, len(new.opcodes))), False)
        if not replace_subtree(context, buffers, slot, Point(parent, 0, node), subtree):
            copy_parent(context, buffers, slot, parent)


@helper
def _write_any_edit(
    rules: EditRules, writer: SubtreeWriter, genes: Genes, nodes: NodeFacts, rng: Array
) -> int:
    """Write a subtree, and return the node that it is to replace."""
    node = 0
    for _ in range(_ATTEMPTS):
        node = integer_below(rng, len(genes.opcodes))
        while rules.tables.codes[genes.opcodes[node]] == VALUE:
            node = integer_below(rng, len(genes.opcodes))
        parent = _Parent(genes, nodes, node)

        start_subtree(writer)
        if _write_edit(weighted(rng, rules.chances), rules, writer, parent, rng):
            kept = len(genes.constants) - len(_part_at(parent, node).constants)
            if kept + writer.used[1] <= rules.most_constants:
                return node

    start_subtree(writer)
    write_afresh(writer, _part_at(_Parent(genes, nodes, node), node), rng)
    return node


@inlined
def _write_edit(
    edit: int, rules: EditRules, writer: SubtreeWriter, parent: _Parent, rng: Array
) -> bool:
    """Write one edit's subtree. False if the edit does not suit the node."""
    part = _part_at(parent, parent.node)
    is_join = _is_join(rules, parent, parent.node)
    if edit in (Edit.ADD_ELEMENT.value, Edit.ADD_PAIR.value):
        _add(rules, writer, part, edit == Edit.ADD_PAIR, rng)
    elif edit == Edit.START_AFRESH:
        write_afresh(writer, part, rng)
    elif edit == Edit.EXCHANGE and not is_join:
        return _exchange(rules, writer, part, rng)
    elif edit == Edit.REMOVE and is_join:
        kept, _ = _members(parent, parent.node, rng)
        write_genes(writer, _part_at(parent, kept))
    elif edit == Edit.REGROUP and is_join:
        return _regroup(rules, writer, parent, rng)
    else:
        return False
    return True


@inlined
def _add(rules: EditRules, writer: SubtreeWriter, part: Genes, is_pair: bool, rng: Array) -> None:
    is_parallel = rules.has_parallel and one_in(rng, 3)
    least, greatest = _IN_PARALLEL if is_parallel else _IN_SERIES
    start = draw_start(rng, least, greatest)

    write_opcode(writer, PARALLEL_OPCODE if is_parallel else SERIES_OPCODE)
    write_genes(writer, part)
    if is_pair:
        write_opcode(writer, SERIES_OPCODE if is_parallel else PARALLEL_OPCODE)
        write_element(writer, rules.resistor, start, rng)
    write_element(writer, _any_element(rules, rng), start, rng)


@inlined
def _exchange(rules: EditRules, writer: SubtreeWriter, element: Genes, rng: Array) -> bool:
    """The new element starts as large as the old one is, at a random site."""
    opcode = _any_element(rules, rng)
    if opcode == element.opcodes[0]:
        return False
    write_element(writer, opcode, start_like(writer, element, draw_site(rng)), rng)
    return True


@inlined
def _regroup(rules: EditRules, writer: SubtreeWriter, parent: _Parent, rng: Array) -> bool:
    """(outer (inner A B) C) becomes (inner A (outer B C))."""
    inner, third = _members(parent, parent.node, rng)
    if not _is_join(rules, parent, inner):
        return False
    first, second = _members(parent, inner, rng)
    write_opcode(writer, parent.genes.opcodes[inner])
    write_genes(writer, _part_at(parent, first))
    write_opcode(writer, parent.genes.opcodes[parent.node])
    write_genes(writer, _part_at(parent, second))
    write_genes(writer, _part_at(parent, third))
    return True


@inlined
def _any_element(rules: EditRules, rng: Array) -> int:
    return int(rules.elements[integer_below(rng, len(rules.elements))])


@inlined
def _is_join(rules: EditRules, parent: _Parent, node: int) -> bool:
    return rules.tables.codes[parent.genes.opcodes[node]] in (SERIES, PARALLEL)


@inlined
def _members(parent: _Parent, join: int, rng: Array) -> tuple[int, int]:
    """The nodes of a join's two members, in a random order."""
    first = join + 1
    second = signed(parent.nodes.ends[first])
    return (first, second) if one_in(rng, 2) else (second, first)


@inlined
def _part_at(parent: _Parent, node: int) -> Genes:
    return genes_between(parent.genes, parent.nodes, node, signed(parent.nodes.ends[node]))
