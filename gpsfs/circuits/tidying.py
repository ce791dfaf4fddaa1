"""A grown graph without its redundant parts and junctions, and the tree that grows just that."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.bondgraph.graph import BondGraph
from gpsfs.circuits.bondgraph.network import Kind
from gpsfs.circuits.development import NONE, Blueprint, Development, Womb, develop
from gpsfs.gp.fitting import CONTINUOUS, Unknowns
from gpsfs.gp.population import SPAN, Genes, Population, genes_of
from gpsfs.jit.policy import Array, inlined, kernel

_GONE = -2
# The branches of a node are a list that ends with its spine: the one that its bond is grown on.
_LINK = np.dtype(
    [(name, "i8") for name in ("parent", "first", "next", "spine", "given", "is_site", "has_given")]
)
_TASK = np.dtype([("job", "i8"), ("node", "i8"), ("depth", "i8")])


class _Job(IntEnum):
    BRANCHES = 0  # from this node on
    BRANCHES_BUT_SPINE = 1
    BOND = 2
    ELEMENT = 3


class _Words(NamedTuple):
    """Opcodes: the first two by kind."""

    makers: Array
    replacers: Array
    end_junction: int
    end_bond: int
    end_element: int
    constant: int


class _Desk(NamedTuple):
    blueprint: Blueprint
    words: _Words
    womb: Womb
    links: Array
    tasks: Array
    cursor: Array  # the next opcode, the next constant, the depth so far, the open tasks


def _empty_desk(development: Development, tree_size: int) -> _Desk:
    opcodes = development.language.opcodes
    words = _Words(
        np.array(
            [
                opcodes.get(f"add_{kind.name}", opcodes.get(f"insert_{kind.name}", 0))
                for kind in Kind
            ]
        ),
        np.array([opcodes.get(f"replace_{kind.name}", 0) for kind in Kind]),
        *(opcodes[name] for name in ("end_junction", "end_bond", "end_element", "constant")),
    )
    womb = Womb.empty(development.blueprint, tree_size)
    return _Desk(
        development.blueprint,
        words,
        womb,
        np.zeros(len(womb.network), _LINK),
        np.zeros(tree_size + 3, _TASK),
        np.zeros(4, np.int64),
    )


def tidy_graph(development: Development, tree: Genes, keeps_zeros: bool) -> BondGraph:
    """The tree's circuit as it is shown and exported.

    Two C in series, or two I in parallel, have an eigenvalue at 0 that one part lacks. If it
    `keeps_zeros`, they stay apart.
    """
    desk = _empty_desk(development, len(tree.opcodes))
    size = _tidy_one(tree, desk, keeps_zeros)
    return development.graph_in(desk.womb, desk.links["parent"][:size].tolist())


def tidied(development: Development, population: Population, keeps_zeros: bool) -> Unknowns:
    desk = _empty_desk(development, population.largest())
    genes = Genes.empty(*map(len, population.genes))
    count = len(genes.constants)
    tidy = Unknowns(
        Population(genes, np.zeros(population.spans.shape, SPAN)),
        np.empty(count),
        np.empty(count),
        np.empty(count, np.int64),
    )
    _tidy_all(population, desk, keeps_zeros, tidy)
    nodes, constants = desk.cursor[:2]
    packed = Population(
        Genes(genes.opcodes[:nodes], genes.constants[:constants]), tidy.population.spans
    )
    return Unknowns(packed, *(column[:constants] for column in tidy[1:]))


@kernel
def _tidy_one(tree: Genes, desk: _Desk, keeps_zeros: bool) -> int:
    size = develop(desk.blueprint, tree, desk.womb, True)
    _simplify(desk, size, keeps_zeros)
    return size


@kernel
def _tidy_all(population: Population, desk: _Desk, keeps_zeros: bool, tidy: Unknowns) -> None:
    for individual, spans in enumerate(population.spans):
        size = develop(desk.blueprint, genes_of(population.genes, spans[0]), desk.womb, False)
        _simplify(desk, size, keeps_zeros)
        span = tidy.population.spans[individual, 0]
        span.start, span.first_constant, desk.cursor[2] = desk.cursor[0], desk.cursor[1], 0
        _write_tree(desk, tidy)
        span.size, span.constants = (
            desk.cursor[0] - span.start,
            desk.cursor[1] - span.first_constant,
        )
        span.depth = desk.cursor[2]


@inlined
def _simplify(desk: _Desk, size: int, keeps_zeros: bool) -> None:
    _mark(desk, size)
    _merge_parts(desk, size, keeps_zeros)
    while _dissolve_junction(desk, size):
        _merge_parts(desk, size, keeps_zeros)


@inlined
def _mark(desk: _Desk, size: int) -> None:
    for index, link in enumerate(desk.links[:size]):
        link.parent, link.given, link.is_site, link.has_given = (
            desk.womb.network[index].parent,
            NONE,
            True,
            False,
        )
    for given, index in enumerate(desk.womb.placed):
        desk.links[index].given, desk.links[index].is_site = (
            given,
            desk.blueprint.sites[given].own != NONE,
        )
        while not desk.links[index].has_given:
            desk.links[index].has_given, index = True, desk.links[index].parent


@inlined
def _merge_parts(desk: _Desk, size: int, keeps_zeros: bool) -> None:
    """Added parts of one kind in series, or in parallel, become one if its value can be had."""
    network, links = desk.womb.network, desk.links
    for index in range(size):
        kind, parent = network[index].kind, links[index].parent
        bounds = desk.blueprint.ranges[kind]
        if kind < Kind.R or parent == _GONE or links[index].given != NONE or bounds.steps:
            continue
        values_add = (network[parent].kind == Kind.J1) != (kind == Kind.C)
        if keeps_zeros and kind != Kind.R and not values_add:
            continue
        for other in range(index + 1, size):
            if (
                links[other].parent == parent
                and network[other].kind == kind
                and links[other].given == NONE
            ):
                a, b = network[index].value, network[other].value
                merged = a + b if values_add else a * b / (a + b)
                if bounds.low <= merged <= bounds.high:
                    network[index].value, links[other].parent = merged, _GONE


@inlined
def _dissolve_junction(desk: _Desk, size: int) -> bool:
    """Remove one added junction that only passes power on, or that lies next to one of its kind."""
    network, links = desk.womb.network, desk.links
    _list_branches(links, size)
    for index in range(1, size):
        link, kind = links[index], network[index].kind
        if kind > Kind.J1 or link.parent == _GONE or link.given != NONE:
            continue
        heir, spine = link.parent, links[link.spine]
        if link.first != link.spine and not (network[heir].kind == kind and links[heir].is_site):
            if not (network[link.spine].kind == kind and spine.given != NONE and spine.is_site):
                continue
            heir = link.spine
        branch = link.first
        while branch != NONE:
            links[branch].parent = link.parent if branch == link.spine else heir
            branch = links[branch].next
        link.parent = _GONE
        return True
    return False


@inlined
def _list_branches(links: Array, size: int) -> None:
    for link in links[:size]:
        link.first = link.spine = NONE
    for holds_given in (True, False):
        for index in range(size - 1, 0, -1):
            if links[index].parent != _GONE and links[index].has_given == holds_given:
                parent = links[links[index].parent]
                links[index].next, parent.first = parent.first, index
                parent.spine = index if parent.spine == NONE else parent.spine


@inlined
def _write_tree(desk: _Desk, tidy: Unknowns) -> None:
    _write(desk, tidy, 0, 0)
    for argument in range(2 * len(desk.blueprint.sites)):
        for given, sites in enumerate(desk.blueprint.sites):
            node = desk.womb.placed[given]
            if sites.bond == argument:
                while desk.links[desk.links[node].parent].given == NONE:
                    node = desk.links[node].parent
                _push(desk, _Job.BOND, node, 1)
            elif sites.own == argument and desk.womb.network[node].kind >= Kind.R:
                _push(desk, _Job.ELEMENT, node, 1)
            elif sites.own == argument:
                _push(desk, _Job.BRANCHES, desk.links[node].first, 1)
        while desk.cursor[3]:
            desk.cursor[3] -= 1
            task = desk.tasks[desk.cursor[3]]
            _do(desk, tidy, task.job, task.node, task.depth)


@inlined
def _do(desk: _Desk, tidy: Unknowns, job: int, node: int, depth: int) -> None:
    words, links, network = desk.words, desk.links, desk.womb.network
    if job == _Job.ELEMENT:
        if node != NONE and desk.womb.numbers[node] != NONE:
            _write_part(desk, tidy, words.replacers, node, depth)
            depth += 1
        _write(desk, tidy, words.end_element, depth)
    elif job == _Job.BOND:
        if links[node].given != NONE or network[node].kind >= Kind.R:
            _write(desk, tidy, words.end_bond, depth)
            return
        _write_part(desk, tidy, words.makers, node, depth)
        _write(desk, tidy, words.end_bond, depth + 1)
        _push(desk, _Job.BOND, links[node].spine, depth + 1)
        if network[node].kind <= Kind.J1:
            _push(desk, _Job.BRANCHES_BUT_SPINE, links[node].first, depth + 1)
    elif (
        node == NONE
        or links[node].has_given
        or (job == _Job.BRANCHES_BUT_SPINE and links[node].next == NONE)
    ):
        _write(desk, tidy, words.end_junction, depth)
    else:
        leaf = node
        while network[leaf].kind < Kind.R:
            leaf = links[leaf].spine
        _write_part(desk, tidy, words.makers, leaf, depth)
        _push(desk, _Job.ELEMENT, NONE, depth + 1)
        _push(desk, _Job.BOND, node, depth + 1)
        _push(desk, job, links[node].next, depth + 1)


@inlined
def _push(desk: _Desk, job: int, node: int, depth: int) -> None:
    task = desk.tasks[desk.cursor[3]]
    task.job, task.node, task.depth = job, node, depth
    desk.cursor[3] += 1


@inlined
def _write(desk: _Desk, tidy: Unknowns, opcode: int, depth: int) -> None:
    tidy.population.genes.opcodes[desk.cursor[0]] = opcode
    desk.cursor[0], desk.cursor[2] = desk.cursor[0] + 1, max(desk.cursor[2], depth)


@inlined
def _write_part(desk: _Desk, tidy: Unknowns, opcodes: Array, node: int, depth: int) -> None:
    part, index = desk.womb.network[node], desk.cursor[1]
    _write(desk, tidy, opcodes[part.kind], depth)
    if part.kind >= Kind.TF:
        bounds = desk.blueprint.ranges[part.kind]
        _write(desk, tidy, desk.words.constant, depth + 1)
        tidy.population.genes.constants[index] = math.log10(part.value / bounds.centre)
        tidy.upper[index] = math.log10(bounds.high / bounds.centre)
        tidy.lower[index], tidy.grids[index] = (
            -tidy.upper[index],
            np.int64(part.kind) if bounds.steps else CONTINUOUS,
        )
        desk.cursor[1] += 1
