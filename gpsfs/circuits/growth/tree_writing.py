"""The way back, from a tidied graph to the simplest tree that grows it.

In such a tree each part's value is a single constant, so a fit has one unknown for each value. The
tree is written in prefix order, with a stack of the subtrees that are still to be written.
`primitives.py` has the functions and their arguments. The embryo's nodes are called *given*.
"""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.bondgraph.network import Kind, is_element, is_junction, is_part
from gpsfs.circuits.growth.development import Development, develop
from gpsfs.circuits.growth.primitives import ROOT_OPCODE
from gpsfs.circuits.growth.tables import NONE, GraphBuffers, GrowthTables
from gpsfs.circuits.growth.tidying import empty_links, tidy
from gpsfs.gp.fitting import CONTINUOUS, Unknowns
from gpsfs.gp.population import SPAN, Genes, Population
from gpsfs.jit.policy import Array, inlined, kernel


class _SubtreeRole(IntEnum):
    """What a subtree is to grow, starting at some graph node."""

    BRANCHES = 0  # the added branches of a junction, from that node on
    BRANCHES_BUT_LAST = 1  # the same of an added junction, whose last branch is its far bond
    BOND = 2  # the added junctions and two-ports on a bond, from that node on
    ELEMENT = 3  # that node's new kind and value, if it has been replaced


# A subtree that is still to be written: its role, the graph node it starts at, and its depth.
_PENDING = np.dtype([("role", "i8"), ("node", "i8"), ("depth", "i8")])
_PROGRESS = np.dtype(
    [
        ("opcodes", "i8"),  # how many have been written, for all trees so far
        ("constants", "i8"),
        ("depth", "i8"),  # of the tree at hand
        ("height", "i8"),  # of the stack
    ]
)


class _Opcodes(NamedTuple):
    """The opcodes that a tree is written in."""

    make: Array  # [kind]: its `add` or `insert`
    replace: Array  # [kind]
    end_junction: int
    end_bond: int
    end_element: int

    @classmethod
    def of(cls, opcode_named: dict[str, int]) -> "_Opcodes":
        """Look them up by name. A kind that may not be added gets NONE."""
        make = np.full(len(Kind), NONE)
        replace = np.full(len(Kind), NONE)
        for kind in Kind:
            verb = "add" if is_element(kind) else "insert"
            make[kind] = opcode_named.get(f"{verb}_{kind.name}", NONE)
            replace[kind] = opcode_named.get(f"replace_{kind.name}", NONE)
        return cls(
            make=make,
            replace=replace,
            end_junction=opcode_named["end_junction"],
            end_bond=opcode_named["end_bond"],
            end_element=opcode_named["end_element"],
        )


class _TreeWriter(NamedTuple):
    """A tidied graph, and the arrays into which its tree is being written."""

    tables: GrowthTables
    opcodes: _Opcodes
    graph: GraphBuffers
    links: Array  # see `tidying.py`
    pending: Array  # a stack of _PENDING
    progress: Array  # one _PROGRESS
    output: Unknowns


def tidied_trees(development: Development, population: Population, keeps_zeros: bool) -> Unknowns:
    """For each individual, the tree of its tidied circuit, with the bounds of each constant."""
    # No tidied tree is larger than its original.
    most_constants = len(population.genes.constants)
    genes = Genes.empty(len(population.genes.opcodes), most_constants)
    spans = np.zeros(population.spans.shape, SPAN)
    lower = np.empty(most_constants)
    upper = np.empty(most_constants)
    grids = np.empty(most_constants, np.int64)

    tree_size = population.largest_size()
    graph = GraphBuffers.empty(development.tables, tree_size)
    writer = _TreeWriter(
        tables=development.tables,
        opcodes=_Opcodes.of(development.language.opcodes),
        graph=graph,
        links=empty_links(graph),
        pending=np.zeros(tree_size, _PENDING),
        progress=np.zeros(1, _PROGRESS),
        output=Unknowns(Population(genes, spans), lower, upper, grids),
    )
    opcode_count, constant_count = _write_all(writer, population, keeps_zeros)

    written_genes = Genes(genes.opcodes[:opcode_count], genes.constants[:constant_count])
    written = Population(written_genes, spans)
    return Unknowns(written, lower[:constant_count], upper[:constant_count], grids[:constant_count])


@kernel
def _write_all(writer: _TreeWriter, population: Population, keeps_zeros: bool) -> tuple[int, int]:
    """Fill `writer.output` with a tree for each individual.

    Returns how many opcodes and constants they have in all.
    """
    progress = writer.progress[0]
    for individual in range(len(population.spans)):
        develop(writer.tables, population, individual, writer.graph, rounds_to_series=False)
        tidy(writer.tables, writer.graph, writer.links, keeps_zeros)

        span = writer.output.population.spans[individual, 0]
        span.start = progress.opcodes
        span.first_constant = progress.constants
        progress.depth = 0
        _write_tree(writer)
        span.size = progress.opcodes - span.start
        span.constants = progress.constants - span.first_constant
        span.depth = progress.depth
    return progress.opcodes, progress.constants


@inlined
def _write_tree(writer: _TreeWriter) -> None:
    """Append the tree of the writer's graph: the root, and then a subtree for each site."""
    progress = writer.progress[0]
    _write_opcode(writer, ROOT_OPCODE, depth=0)
    for root_argument in range(writer.tables.meanings[ROOT_OPCODE].sites):
        _push_site(writer, root_argument)
        while progress.height > 0:
            progress.height -= 1
            pending = writer.pending[progress.height]
            if pending.role == _SubtreeRole.ELEMENT:
                _write_element(writer, pending.node, pending.depth)
            elif pending.role == _SubtreeRole.BOND:
                _write_bond(writer, pending.node, pending.depth)
            else:
                _write_branches(writer, pending.role, pending.node, pending.depth)


@inlined
def _push_site(writer: _TreeWriter, root_argument: int) -> None:
    """Push the subtree that grows at the site of one of the root's arguments."""
    links = writer.links
    for given, arguments in enumerate(writer.tables.site_arguments):
        node = writer.graph.index_of_given[given]
        if arguments.on_bond == root_argument:
            while not links[links[node].parent].is_given:  # back to the first node on the bond
                node = links[node].parent
            _push(writer, _SubtreeRole.BOND, node, depth=1)
        elif arguments.on_node == root_argument:
            if is_element(writer.graph.network[node].kind):
                _push(writer, _SubtreeRole.ELEMENT, node, depth=1)
            else:
                _push(writer, _SubtreeRole.BRANCHES, links[node].first_branch, depth=1)


@inlined
def _write_element(writer: _TreeWriter, node: int, depth: int) -> None:
    """Append `end_element`, or `(replace_K value end_element)` for a replaced given node."""
    if writer.links[node].is_given and writer.graph.number_of[node] != NONE:
        _write_node(writer, writer.opcodes.replace, node, depth)
        depth += 1
    _write_opcode(writer, writer.opcodes.end_element, depth)


@inlined
def _write_bond(writer: _TreeWriter, node: int, depth: int) -> None:
    """Append `end_bond`, or the `insert` of the bond's next node, and push its later arguments."""
    link = writer.links[node]
    kind = writer.graph.network[node].kind
    if link.is_given or is_element(kind):
        _write_opcode(writer, writer.opcodes.end_bond, depth)
        return

    _write_node(writer, writer.opcodes.make, node, depth)
    _write_opcode(writer, writer.opcodes.end_bond, depth + 1)  # the near bond
    _push(writer, _SubtreeRole.BOND, link.last_branch, depth + 1)  # the far bond
    if is_junction(kind):
        _push(writer, _SubtreeRole.BRANCHES_BUT_LAST, link.first_branch, depth + 1)


@inlined
def _write_branches(writer: _TreeWriter, role: int, branch: int, depth: int) -> None:
    """Append `end_junction`, or the `add` of a junction's next branch, and push its arguments."""
    links = writer.links
    if branch == NONE or links[branch].leads_to_given:
        is_finished = True
    else:
        is_finished = role == _SubtreeRole.BRANCHES_BUT_LAST and links[branch].next_sibling == NONE
    if is_finished:
        _write_opcode(writer, writer.opcodes.end_junction, depth)
        return

    # `add` makes the element at the end of the branch. All else is inserted on its bond.
    element = branch
    while not is_element(writer.graph.network[element].kind):
        element = links[element].last_branch
    _write_node(writer, writer.opcodes.make, element, depth)
    _push(writer, _SubtreeRole.ELEMENT, element, depth + 1)
    _push(writer, _SubtreeRole.BOND, branch, depth + 1)
    _push(writer, role, links[branch].next_sibling, depth + 1)


@inlined
def _push(writer: _TreeWriter, role: int, node: int, depth: int) -> None:
    """Note a subtree that is to be written later. The last one pushed is written first."""
    progress = writer.progress[0]
    pending = writer.pending[progress.height]
    pending.role = role
    pending.node = node
    pending.depth = depth
    progress.height += 1


@inlined
def _write_opcode(writer: _TreeWriter, opcode: int, depth: int) -> None:
    """Append one opcode, which lies at this depth of the tree."""
    progress = writer.progress[0]
    writer.output.population.genes.opcodes[progress.opcodes] = opcode
    progress.opcodes += 1
    progress.depth = max(progress.depth, depth)


@inlined
def _write_node(writer: _TreeWriter, opcode_by_kind: Array, index: int, depth: int) -> None:
    """Append the function that makes a graph node and, for a part, the constant of its value."""
    node = writer.graph.network[index]
    _write_opcode(writer, opcode_by_kind[node.kind], depth)
    if not is_part(node.kind):
        return

    _write_opcode(writer, writer.tables.constant_opcode, depth + 1)
    output = writer.output
    constant = writer.progress[0].constants
    allowed = writer.tables.ranges[node.kind]
    decades_either_way = math.log10(allowed.high / allowed.centre)
    output.population.genes.constants[constant] = math.log10(node.value / allowed.centre)
    output.lower[constant] = -decades_either_way
    output.upper[constant] = decades_either_way
    # The row of `Fitting.grids` that has a kind's series, such as E12, is the kind's own number.
    output.grids[constant] = np.int64(node.kind) if allowed.series_length > 0 else CONTINUOUS
    writer.progress[0].constants += 1
