"""A tree as a program that grows a bond graph from the embryo."""

import math
from collections import Counter
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from gpsfs.bondgraph.graph import KINDS, SYMBOLS, BondGraph, Node
from gpsfs.bondgraph.network import Kind, Network, set_node
from gpsfs.gp.language import Constant, Language, Primitive, Tree
from gpsfs.jit.memory import copy_range
from gpsfs.jit.policy import Array, helper, inlined, kernel
from gpsfs.problems.circuits.settings import ADDABLE, CircuitSettings

JUNCTION, BOND, ELEMENT, NUMBER = "junction", "bond", "element", "number"
_GIVEN = -1


class Action(IntEnum):
    NONE = 0
    ADD = 1
    INSERT_JUNCTION = 2
    INSERT_TWO_PORT = 3
    REPLACE = 4


# In a number, a node's result is keep * left + sign * right + value, and moves the stack by push.
_MEANING = np.dtype([("keep", "f8"), ("sign", "f8"), ("push", "i8"), ("action", "i4"), ("kind", "i4")])
_RANGE = np.dtype([("low", "f8"), ("centre", "f8"), ("high", "f8")])


class Blueprint(NamedTuple):
    meanings: Array  # [opcode]
    ranges: Array  # [kind]
    embryo: Array  # its nodes
    sites: Array  # the node for each argument of the root


class Womb(NamedTuple):
    """Working memory for trees up to some size."""

    network: Network
    numbers: Array  # [graph node]: where its value's subtree starts in the tree, or _GIVEN
    sites: Array  # [tree node]: the graph node that it acts on
    stack: Array

    @classmethod
    def empty(cls, blueprint: Blueprint, tree_size: int) -> "Womb":
        # Each added node takes at least three nodes of the tree.
        capacity = len(blueprint.embryo) + tree_size // 3 + 1
        numbers, sites = np.empty(capacity, np.int64), np.empty(tree_size, np.int32)
        return cls(Network.empty(capacity), numbers, sites, np.zeros(tree_size + 2))


class Development:
    """The language that grows circuits under some settings, and what its trees mean."""

    def __init__(self, settings: CircuitSettings) -> None:
        embryo = settings.starting_graph()
        self.embryo, sites = embryo.graph(), embryo.resolved_sites()
        root = Primitive("embryo", "circuit", tuple(site.type for site in sites))
        meanings = _meanings([KINDS[symbol.lower()] for symbol in settings.elements])
        tree = Tree("circuit", "circuit", tuple(each.name for each in meanings), root.name)
        self.language = Language([*meanings, root], [tree])
        ranges = np.ones(len(Kind), _RANGE)
        for kind in ADDABLE:
            low, high = settings.range_of(kind)
            ranges[kind] = (low, math.sqrt(low * high), high)
        self.blueprint = Blueprint(
            np.array([*meanings.values(), (0, 0, 0, Action.NONE, 0)], _MEANING),
            ranges,
            self.embryo.network().nodes,
            np.array([site.node for site in sites]),
        )

    def graph(self, tree: Array) -> BondGraph:
        """The embryo's nodes keep their names; added ones are numbered by kind."""
        womb = Womb.empty(self.blueprint, len(tree))
        grown = womb.network.nodes[: _develop_one(self.blueprint, tree, womb)].tolist()
        names = [node.id for node in self.embryo.nodes]
        taken, numbers = {name.lower() for name in names}, Counter[str]()
        for _, _, kind in grown[len(names) :]:
            prefix = "J" if kind in (Kind.J0, Kind.J1) else SYMBOLS[Kind(kind)]
            numbers[prefix] += 1
            while f"{prefix}{numbers[prefix]}".lower() in taken:
                numbers[prefix] += 1
            names.append(f"{prefix}{numbers[prefix]}")
        nodes = (
            Node(name, Kind(kind), value if kind >= Kind.TF else None)
            for name, (value, _, kind) in zip(names, grown, strict=True)
        )
        return BondGraph(tuple(nodes), tuple(parent for _, parent, _ in grown), self.embryo.output)


def _meanings(kinds: list[Kind]) -> dict[Primitive, tuple[float, float, int, int, int]]:
    found: dict[Primitive, tuple[float, float, int, int, int]] = {}

    def declare(name: str, returns: str, arguments: tuple[str, ...], action: Action, kind: int) -> None:
        found[Primitive(name, returns, arguments)] = (0, 0, 0, action, kind)

    for kind in (Kind.J0, Kind.J1):
        declare(f"insert_{kind.name}", BOND, (BOND, JUNCTION, BOND), Action.INSERT_JUNCTION, kind)
    for kind in kinds:
        if kind < Kind.R:
            declare(f"insert_{kind.name}", BOND, (NUMBER, BOND, BOND), Action.INSERT_TWO_PORT, kind)
        else:
            declare(f"add_{kind.name}", JUNCTION, (NUMBER, JUNCTION, BOND, ELEMENT), Action.ADD, kind)
            declare(f"replace_{kind.name}", ELEMENT, (NUMBER, ELEMENT), Action.REPLACE, kind)
    for site in (JUNCTION, BOND, ELEMENT):
        declare(f"end_{site}", site, (), Action.NONE, 0)
    for name, sign in (("+", 1), ("-", -1)):
        found[Primitive(name, NUMBER, (NUMBER, NUMBER), parameter=True)] = (1, sign, -1, 0, 0)
    found[Primitive("constant", NUMBER, parameter=True, constant=Constant(-1, 1))] = (0, 0, 1, 0, 0)
    return found


@kernel
def _develop_one(blueprint: Blueprint, tree: Array, womb: Womb) -> int:
    return develop(blueprint, tree, womb)


@helper
def develop(blueprint: Blueprint, tree: Array, womb: Womb) -> int:
    """Grow the womb's network from the tree at `tree[0]`, and return its size."""
    size = _grow_structure(blueprint, tree, womb)
    for index in range(size):
        if womb.numbers[index] != _GIVEN:
            node = womb.network.nodes[index]
            bounds = blueprint.ranges[node.kind]
            exponent = _number(blueprint.meanings, tree[womb.numbers[index] :], womb.stack)
            value = bounds.centre * 10.0**exponent
            node.value = min(value, bounds.high) if value > bounds.low else bounds.low
    return size


@inlined
def _grow_structure(blueprint: Blueprint, tree: Array, womb: Womb) -> int:
    graph, numbers, sites = womb.network.nodes, womb.numbers, womb.sites
    size = len(blueprint.embryo)
    copy_range(graph, 0, blueprint.embryo, 0, size)
    for index in range(size):
        numbers[index] = _GIVEN
    argument = 1
    for site in blueprint.sites:
        argument = _pass_on(tree, sites, argument, site)
    position = 1
    while position < tree[0].size:
        meaning, here = blueprint.meanings[tree[position].opcode], sites[position]
        position += 1
        if meaning.action == Action.NONE:
            continue
        new, number = size, _GIVEN
        if meaning.action != Action.INSERT_JUNCTION:
            number, position = position, position + tree[position].size
        if meaning.action == Action.REPLACE:
            graph[here].kind, numbers[here], sites[position] = meaning.kind, number, here
            continue
        if meaning.action == Action.ADD:
            set_node(womb.network, new, meaning.kind, 0.0, here)
            sites[_pass_on(tree, sites, _pass_on(tree, sites, position, here), new)] = new
        else:
            set_node(womb.network, new, meaning.kind, 0.0, graph[here].parent)
            graph[here].parent = new
            argument = _pass_on(tree, sites, position, new)
            if meaning.action == Action.INSERT_JUNCTION:
                argument = _pass_on(tree, sites, argument, new)
            sites[argument] = here
        numbers[new] = number
        size += 1
    return size


@inlined
def _pass_on(tree: Array, sites: Array, argument: int, site: int) -> int:
    """Give an argument its site, and return where the next argument starts."""
    sites[argument] = site
    return int(argument + tree[argument].size)


@inlined
def _number(meanings: Array, tree: Array, stack: Array) -> float:
    """Evaluate the sum at `tree[0]` from its last node, without a branch to mispredict."""
    result, top = 0.0, 0
    for index in range(tree[0].size - 1, -1, -1):
        meaning = meanings[tree[index].opcode]
        stack[top + 1] = result
        result = meaning.keep * result + (meaning.sign * stack[top] + tree[index].value)
        top += meaning.push
    return result
