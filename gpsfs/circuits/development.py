"""A tree as a program that grows a bond graph from the embryo."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from itertools import count
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.bondgraph.graph import KINDS, SYMBOLS, BondGraph, Node
from gpsfs.circuits.bondgraph.network import NODE, Kind
from gpsfs.circuits.bondgraph.placement import with_added_parts_between
from gpsfs.circuits.settings import ADDABLE, CircuitSettings
from gpsfs.gp.fitting import nearest
from gpsfs.gp.language import Constant, Language, Primitive, Tree
from gpsfs.gp.population import Genes
from gpsfs.jit.elementary import exponential
from gpsfs.jit.lanes import WIDTH, aligned, load, padded, store, where
from gpsfs.jit.lanes import nearest as rounded
from gpsfs.jit.policy import Array, inlined, kernel, signed, unsigned

JUNCTION, BOND, ELEMENT, NUMBER = "junction", "bond", "element", "number"
NONE = -1
_UNNAMED = ""
_DECADES = 32  # more than any range reaches from its centre
_POWERS = np.array([float(f"1e{power}") for power in range(-_DECADES, _DECADES + 1)])


class Action(IntEnum):
    NONE = 0
    ADD = 1
    INSERT_JUNCTION = 2
    INSERT_TWO_PORT = 3
    REPLACE = 4


# `push` is one less the number of a node's arguments, of which those that are numbers don't count.
_MEANING = np.dtype([("push", "i8"), ("action", "i4"), ("kind", "i4")])
_HELD_SIGNS = 60
_SIGNS, _GOES_ON = np.array([1.0, -1, 1, -1]), np.array([1.0, 1, 0, 0])  # by a constant's mark
_RANGE = np.dtype([("low", "f8"), ("centre", "f8"), ("high", "f8"), ("steps", "i8")])
# For a node of the embryo: which of the root's arguments grow on its bond and on itself, or -1.
_SITES = np.dtype([("bond", "i8"), ("own", "i8")])
# What to do on reaching an argument: go back to a graph node, and add a node there.
_NOTE = np.dtype([("back", "i4"), ("kind", "i4"), ("number", "i8")])


class Blueprint(NamedTuple):
    meanings: Array  # [opcode]
    ranges: Array  # [kind]
    preferred: Array  # [kind]: the `steps` values that it may have, if it has a series
    exponents: Array  # the numbers that stand for those
    embryo: Array
    sites: Array  # [embryo node]
    first_number: int  # the opcode of +, which - and the constant follow


class Womb(NamedTuple):
    """Working memory for trees up to some size."""

    network: Array
    numbers: Array  # [graph node]: which of the tree's numbers is its value, or NONE
    skeleton: Array  # the opcodes outside numbers, of the tree that the network was grown from
    scanned: Array  # the same of the tree at hand
    arithmetic: Array  # and the opcodes of its numbers
    size: Array  # the network's
    placed: Array  # [embryo node]: its index in the network
    notes: Array
    marks: Array  # [constant]: 1 if it is subtracted, plus 2 if it ends its number
    spilled: Array
    sums: Array  # [number]
    factors: Array  # [number]

    @classmethod
    def empty(cls, blueprint: Blueprint, tree_size: int) -> "Womb":
        # Each added node takes at least three nodes of the tree.
        capacity = len(blueprint.embryo) + tree_size // 3 + 1
        return cls(
            network=np.zeros(capacity, NODE),
            numbers=np.empty(capacity, np.int64),
            arithmetic=np.zeros(tree_size + 1, np.uint16),
            skeleton=np.zeros(tree_size, np.uint16),
            scanned=np.zeros(tree_size + 1, np.uint16),
            size=np.zeros(1, np.int64),
            placed=np.empty(len(blueprint.embryo), np.int64),
            notes=np.empty(tree_size + 3, _NOTE),
            marks=np.zeros(tree_size + 1, np.uint8),
            spilled=np.zeros(tree_size + 1, np.uint64),
            sums=aligned(padded(tree_size)),
            factors=aligned(padded(tree_size)),
        )


class Development:
    """The language that grows circuits under some settings, and what its trees mean."""

    def __init__(self, settings: CircuitSettings) -> None:
        embryo = settings.starting_graph()
        self._prefixes = SYMBOLS | ({Kind.I: "L"} if settings.domain == "electrical" else {})
        self.embryo, sites = embryo.graph(), embryo.resolved_sites()
        root = Primitive("embryo", "circuit", tuple(site.type for site in sites))
        meanings = _meanings([KINDS[symbol.lower()] for symbol in settings.elements])
        tree = Tree("circuit", "circuit", tuple(each.name for each in meanings), root.name)
        self.language = Language([root, *meanings], [tree])
        allowed = {kind: settings.allowed_values(kind) for kind in ADDABLE}
        ranges = np.array([(1, 1, 1, 0)] * len(Kind), _RANGE)
        preferred = np.full((len(Kind), max(map(len, allowed.values()))), np.inf)
        for kind, values in allowed.items():
            low, high = settings.range_of(kind)
            ranges[kind] = (low, math.sqrt(low * high), high, len(values))
            preferred[kind, : len(values)] = values
        arguments = np.full(len(self.embryo.nodes), NONE, _SITES)
        for argument, site in enumerate(sites):
            arguments["bond" if site.type == BOND else "own"][site.node] = argument
        table = np.array([(0, Action.NONE, 0), *meanings.values()], _MEANING)
        self.blueprint = Blueprint(
            table,
            ranges,
            preferred,
            np.log10(preferred / ranges["centre"][:, None]),
            self.embryo.network(),
            arguments,
            self.language.opcodes["+"],
        )

    def graph(self, tree: Genes) -> BondGraph:
        """All that the tree grows, with nothing merged."""
        womb = Womb.empty(self.blueprint, len(tree.opcodes))
        size = _develop_one(self.blueprint, tree, womb)
        return self.graph_in(womb, womb.network["parent"][:size].tolist())

    def graph_in(self, womb: Womb, parents: Sequence[int]) -> BondGraph:
        """The womb's nodes under these parents; those with a negative one are left out."""
        given = {
            index: node.id
            for index, node in zip(womb.placed.tolist(), self.embryo.nodes, strict=True)
        }
        nodes = [
            Node(given.get(index, _UNNAMED), Kind(kind), value if kind >= Kind.TF else None)
            for index, (value, _, kind) in enumerate(womb.network[: len(parents)].tolist())
        ]
        branches: list[list[int]] = [[] for _ in nodes]
        for index, parent in enumerate(parents[1:], 1):
            if parent >= 0:
                branches[parent].append(index)
        graph = BondGraph.from_branches(nodes, branches, self.embryo.output)
        return self._numbered(with_added_parts_between(graph, self.embryo))

    def _numbered(self, graph: BondGraph) -> BondGraph:
        """The embryo's nodes keep their names; added ones are numbered by kind."""
        taken = {node.id.lower() for node in self.embryo.nodes}
        numbers = defaultdict[str, Iterator[int]](lambda: count(1))
        nodes = []
        for node in graph.nodes:
            prefix = "J" if node.kind in (Kind.J0, Kind.J1) else self._prefixes[node.kind]
            names = (f"{prefix}{number}" for number in numbers[prefix])
            free = (name for name in names if name.lower() not in taken)
            nodes.append(node._replace(id=next(free)) if node.id == _UNNAMED else node)
        return replace(graph, nodes=tuple(nodes))


def _meanings(kinds: list[Kind]) -> dict[Primitive, tuple[int, int, int]]:
    found: dict[Primitive, tuple[int, int, int]] = {}

    def declare(
        name: str, returns: str, arguments: tuple[str, ...], action: Action, kind: int
    ) -> None:
        found[Primitive(name, returns, arguments)] = (
            1 - sum(name != NUMBER for name in arguments),
            action,
            kind,
        )

    for kind in (Kind.J0, Kind.J1):
        declare(f"insert_{kind.name}", BOND, (BOND, JUNCTION, BOND), Action.INSERT_JUNCTION, kind)
    for kind in kinds:
        if kind < Kind.R:
            declare(f"insert_{kind.name}", BOND, (NUMBER, BOND, BOND), Action.INSERT_TWO_PORT, kind)
        else:
            declare(
                f"add_{kind.name}", JUNCTION, (NUMBER, JUNCTION, BOND, ELEMENT), Action.ADD, kind
            )
            declare(f"replace_{kind.name}", ELEMENT, (NUMBER, ELEMENT), Action.REPLACE, kind)
    for site in (JUNCTION, BOND, ELEMENT):
        declare(f"end_{site}", site, (), Action.NONE, 0)
    for name in "+-":
        found[Primitive(name, NUMBER, (NUMBER, NUMBER), parameter=True)] = (0, 0, 0)
    found[Primitive("constant", NUMBER, parameter=True, constant=Constant(-1, 1))] = (0, 0, 0)
    return found


@kernel
def _develop_one(blueprint: Blueprint, tree: Genes, womb: Womb) -> int:
    return develop(blueprint, tree, womb, True)


@inlined
def develop(blueprint: Blueprint, tree: Genes, womb: Womb, rounds: bool) -> int:
    """Grow the womb's network, and return its size. Mostly only its values differ from the last.

    If it `rounds`, values come from their series; a fit needs them as they are.
    """
    length = _separate(blueprint.first_number, tree.opcodes, womb)
    if _replace_skeleton(womb, length):
        womb.size[0] = _grow_structure(blueprint, womb)
    arithmetic = womb.arithmetic[: len(tree.opcodes) - length]
    _find_signs(blueprint.first_number, arithmetic, womb)
    for start in range(0, _add_up(tree.constants, womb), WIDTH):
        _split_exponents(womb, start)
    for index in range(womb.size[0]):
        if womb.numbers[index] != NONE:
            node = womb.network[index]
            bounds = blueprint.ranges[node.kind]
            number = unsigned(womb.numbers[index])
            exponent = womb.sums[number]
            if rounds and bounds.steps:
                step = nearest(blueprint.exponents[node.kind, : bounds.steps], exponent)
                node.value = blueprint.preferred[node.kind, step]
            else:
                value = _POWERS[unsigned(round(exponent) + _DECADES)] * womb.factors[number]
                node.value = min(max(bounds.centre * value, bounds.low), bounds.high)
    return int(womb.size[0])


@inlined
def _separate(first_number: int, opcodes: Array, womb: Womb) -> int:
    """Part the numbers' opcodes from the others, and return how many others there are."""
    others = unsigned(0)
    for index in range(unsigned(len(opcodes))):
        womb.scanned[others] = womb.arithmetic[index - others] = opcode = opcodes[index]
        others += unsigned(opcode < np.uint16(first_number))
    return signed(others)


@inlined
def _replace_skeleton(womb: Womb, length: int) -> bool:
    differences = np.uint16(0)
    for index in range(length):
        differences |= womb.skeleton[index] ^ womb.scanned[index]
        womb.skeleton[index] = womb.scanned[index]
    return bool(differences) or womb.size[0] == 0


@inlined
def _grow_structure(blueprint: Blueprint, womb: Womb) -> int:
    size = womb.placed[0] = 0
    for index, given in enumerate(blueprint.embryo):
        here = womb.placed[given.parent]
        for is_own, site in enumerate((blueprint.sites[index].bond, blueprint.sites[index].own)):
            if is_own:
                _add_node(womb, size, given.kind, here, NONE)
                womb.network[size].value = given.value
                here = womb.placed[index] = size
                size += 1
            if site != NONE:
                start = _find_argument(blueprint.meanings, womb.skeleton, site)
                here, size = _grow_site(blueprint.meanings, start, womb, here, size)
    return size


@inlined
def _find_argument(meanings: Array, skeleton: Array, argument: int) -> tuple[int, int]:
    """Where one of the root's arguments starts, and how many numbers come before it."""
    position, numbers, unfinished = 1, 0, argument
    while unfinished:
        meaning = meanings[skeleton[position]]
        position, unfinished = position + 1, unfinished - meaning.push
        numbers += (meaning.action != Action.NONE) & (meaning.action != Action.INSERT_JUNCTION)
    return position, numbers


@inlined
def _grow_site(
    meanings: Array, start: tuple[int, int], womb: Womb, here: int, size: int
) -> tuple[int, int]:
    """Run an argument of the root on the graph node `here`, in one pass from the source outward.

    Returns the node that the rest of the graph hangs on, for a bond, and the network's size.
    """
    notes, top, (position, number) = womb.notes, 0, start
    _note(notes, 0, NONE, NONE, NONE)
    while top >= 0:
        note, meaning = notes[top], meanings[womb.skeleton[position]]
        position += 1
        if note.back != NONE:
            here = note.back
        if note.kind != NONE:
            is_junction = note.kind <= Kind.J1
            # A junction with nothing on it would only pass power on, and is left out.
            if not is_junction or meaning.action != Action.NONE:
                _add_node(womb, size, note.kind, here, note.number)
                here, size = size, size + 1
            if is_junction:
                notes[top - 1].back = here
        if meaning.action == Action.NONE:
            top -= 1
            continue
        if meaning.action == Action.ADD:
            _note(notes, top, NONE, meaning.kind, number)
            _note(notes, top + 1, here, NONE, NONE)
            top += 2
        elif meaning.action == Action.INSERT_JUNCTION:
            _note(notes, top, NONE, NONE, NONE)
            _note(notes, top + 1, NONE, meaning.kind, NONE)
            top += 2
        elif meaning.action == Action.INSERT_TWO_PORT:
            _note(notes, top, NONE, meaning.kind, number)
            top += 1
        else:
            womb.network[here].kind, womb.numbers[here] = meaning.kind, number
        _note(notes, top, NONE, NONE, NONE)
        number += meaning.action != Action.INSERT_JUNCTION
    return here, size


@inlined
def _note(notes: Array, index: int, back: int, kind: int, number: int) -> None:
    notes[index].back, notes[index].kind, notes[index].number = back, kind, number


@inlined
def _add_node(womb: Womb, index: int, kind: int, parent: int, number: int) -> None:
    womb.network[index].kind, womb.network[index].parent, womb.numbers[index] = kind, parent, number


@inlined
def _find_signs(first_number: int, arithmetic: Array, womb: Womb) -> None:
    """A number is a signed sum of its constants.

    The signs of the arguments that are still to come are bits of one word, 1 for minus, the next
    one lowest: a stack in memory would make each node wait for the one before.
    """
    pending, top, constant, one = unsigned(0), 0, unsigned(0), unsigned(1)
    for opcode in arithmetic:
        operation, sign = unsigned(opcode - first_number), pending & one
        is_leaf, drop = operation >> one, operation & unsigned(2)
        womb.marks[constant] = signed(sign) + 2 * (top == 0)
        # A leaf pushes a sign as + does, and then drops two.
        pending = ((pending ^ operation & one) << one | sign) >> drop
        constant, top = constant + is_leaf, max(top + 1 - signed(drop), 0)
        if top >= _HELD_SIGNS:  # the oldest bit is about to be lost, or is needed again
            if is_leaf:
                pending |= womb.spilled[top] << unsigned(_HELD_SIGNS)
            else:
                womb.spilled[top - 1] = pending >> unsigned(_HELD_SIGNS + 1) & one
                pending &= (one << unsigned(_HELD_SIGNS + 1)) - one


@inlined
def _add_up(constants: Array, womb: Womb) -> int:
    """Returns how many numbers there are."""
    total, goes_on, count = 0.0, 0.0, unsigned(0)
    for index in range(unsigned(len(constants))):
        mark = unsigned(womb.marks[index])
        womb.sums[count] = total = total * goes_on + constants[index] * _SIGNS[mark]
        goes_on, count = _GOES_ON[mark], count + (mark >> unsigned(1))
    return signed(count)


@inlined
def _split_exponents(womb: Womb, start: int) -> None:
    """10^x is a whole power, which a table has exactly, times a factor."""
    exponent = load(womb.sums, start)
    exponent = where(
        exponent > -_DECADES, where(exponent < _DECADES, exponent, _DECADES), -_DECADES
    )
    store(womb.sums, start, exponent)
    store(womb.factors, start, exponential((exponent - rounded(exponent)) * math.log(10)))
