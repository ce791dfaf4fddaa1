"""What may be added to a netlist, and where, as arrays.

Trees know only the *terminals*, which are the given nodes that parts may attach to, and the *inner*
nodes that they add. These are numbered in that order, and a set of them is the bits of an integer.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.netlist.components import Component, Law
from gpsfs.circuits.netlist.netlist import GROUND, Netlist, OpampModel
from gpsfs.circuits.nodal.parts import NONE, Meters
from gpsfs.jit.policy import Array

MAX_TERMINALS = 20
MAX_ADDED_PARTS = 40  # and so many inner nodes, which with the terminals must fit into 62 bits


class PartChoice(NamedTuple):
    """The values that a kind of added part, or one tuned part, may have."""

    component: Component
    typical: float  # a tree's constant x stands for typical * 10^x
    low: float
    high: float
    preferred: Sequence[float] = ()  # those of its series; if empty, any value will do
    loss: float = 0.0  # a fixed resistance in series
    # Or else, with a Q at ω: ω / Q for each henry, or 1 / (ω Q) over the farads.
    loss_rate: float = 0.0
    most: int = MAX_ADDED_PARTS  # how many may be added
    is_grounded: bool = False  # whether one of its ends must be at the ground


class SearchSpace(NamedTuple):
    """All that the search may choose."""

    terminals: Sequence[str]  # the ground comes first, if it is one
    kinds: Sequence[PartChoice]  # of the parts that may be added; the wire comes first
    tuned: dict[str, PartChoice]  # by the names of the given parts whose values are free
    most_parts: int
    is_ladder: bool
    opamp: OpampModel

    def inner_nodes(self) -> int:
        """How many nodes trees may add."""
        return self.most_parts if self.terminals else 0


_PART_CHOICE = np.dtype(
    [(name, "f8") for name in ("typical", "low", "high", "loss", "loss_rate", "exponent")]
    + [("least_constant", "f8"), ("most_constant", "f8")]
    + [(name, "i8") for name in ("law", "pins", "has_value", "preferred", "most", "is_grounded")]
    + [("given_part", "i8")]  # the index of the part that it tunes, or NONE
)


class WiringRules(NamedTuple):
    """A `SearchSpace` for kernels. They never change it."""

    given: Array  # the PART records of the meters and the given parts
    given_nodes: int  # how many nodes those have
    terminals: Array  # [terminal]: its node among those
    dc_neighbours: Array  # [terminal]: the set of those that given resistors or inductors lead to
    held: int  # the set of the terminals whose voltage is fixed: the ground, and a source's
    ground: int  # its number as a terminal, or NONE
    inner_nodes: int
    kinds: int  # so many of the first choices are for added parts, and the rest for tuned ones
    choices: Array
    preferred_values: Array  # [choice, step]: rising, and padded with infinity
    preferred_constants: Array  # [choice, step]: the constants that stand for those
    most_parts: int
    is_ladder: bool
    opamp_gain: float
    opamp_bandwidth: float  # in rad/s

    @classmethod
    def of(
        cls, search_space: SearchSpace, given: Netlist, nodes: Sequence[str], meters: Meters
    ) -> "WiringRules":
        """The rules for a netlist whose nodes, the terminals among them, are numbered as listed."""
        choices = [*search_space.kinds, *search_space.tuned.values()]
        records = np.array([_record(choice) for choice in choices], _PART_CHOICE)
        records["given_part"][len(search_space.kinds) :] = [
            meters.place_of(n) for n in search_space.tuned
        ]

        longest = max(len(choice.preferred) for choice in choices)
        preferred = np.full((len(choices), longest), np.inf)
        for row, choice in zip(preferred, choices, strict=True):
            row[: len(choice.preferred)] = choice.preferred

        terminals = list(search_space.terminals)
        held = [GROUND]
        if given.source.component.law == Law.VOLTAGE_SOURCE:
            held.append(given.source.nodes[0])
        return cls(
            given=meters.parts(given, nodes),
            given_nodes=len(nodes),
            terminals=np.array([nodes.index(node) for node in terminals], np.int64),
            dc_neighbours=_dc_neighbours(given, terminals, held),
            held=sum(1 << terminals.index(node) for node in held if node in terminals),
            ground=terminals.index(GROUND) if GROUND in terminals else NONE,
            inner_nodes=search_space.inner_nodes(),
            kinds=len(search_space.kinds),
            choices=records,
            preferred_values=preferred,
            preferred_constants=np.log10(preferred / records["typical"][:, np.newaxis]),
            most_parts=search_space.most_parts,
            is_ladder=search_space.is_ladder,
            opamp_gain=search_space.opamp.gain,
            opamp_bandwidth=math.tau * search_space.opamp.bandwidth,
        )


def _record(choice: PartChoice) -> Array:
    record = np.zeros((), _PART_CHOICE)
    for name in ("typical", "low", "high", "loss", "loss_rate", "most", "is_grounded"):
        record[name] = getattr(choice, name)
    record["exponent"] = choice.component.exponent
    record["least_constant"] = math.log10(choice.low / choice.typical)
    record["most_constant"] = math.log10(choice.high / choice.typical)
    record["law"] = choice.component.law
    record["pins"] = pin_count(choice.component)
    record["has_value"] = choice.component.is_element
    record["preferred"] = len(choice.preferred)
    record["given_part"] = NONE
    return record


def pin_count(component: Component) -> int:
    """How many nodes an added part has."""
    return 3 if component.law == Law.OPAMP else 2


def _dc_neighbours(given: Netlist, terminals: list[str], held: list[str]) -> Array:
    conducting = (Law.RESISTOR, Law.INDUCTOR, Law.WIRE)
    ends = [set(part.nodes) for part in given.parts if part.component.law in conducting]
    ends = [pair for pair in ends if pair.isdisjoint(held)]
    sets = np.zeros(len(terminals), np.int64)
    for index, terminal in enumerate(terminals):
        reached = {terminal}
        for _ in ends:
            reached = reached.union(*(pair for pair in ends if not pair.isdisjoint(reached)))
        sets[index] = sum(1 << terminals.index(node) for node in reached.intersection(terminals))
    return sets
