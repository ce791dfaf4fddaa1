"""Taking out of a list of parts what changes nothing, and telling lists of one structure apart."""

import math
from typing import Any

from gpsfs.circuits.netlist.components import Law
from gpsfs.circuits.wiring.part_list import (
    MOST_NODES,
    PartList,
    has,
    law_of,
    node_set,
    remove,
)
from gpsfs.circuits.wiring.rules import WiringRules
from gpsfs.jit.hashing import extend_hash
from gpsfs.jit.policy import Array, helper, inlined

_HASH_ROUNDS = 4  # a node's hash takes in the parts that are up to so many steps away


@helper
def tidy(rules: WiringRules, wiring: PartList) -> None:
    """Join the nodes of wires, drop parts that carry no current, and merge like parts."""
    _join_wired_nodes(rules, wiring)
    while True:
        _drop_idle_parts(rules, wiring)
        if not _merge_a_pair(rules, wiring):
            return


@helper
def _join_wired_nodes(rules: WiringRules, wiring: PartList) -> None:
    """Move all other parts to the first of each wire's nodes. Only one between terminals stays."""
    parts = wiring.parts[: wiring.length[0]]
    for index, wire in enumerate(parts):
        if law_of(rules, wire) != Law.WIRE:
            continue
        kept = min(wire.nodes[0], wire.nodes[1])
        dropped = max(wire.nodes[0], wire.nodes[1])
        is_needed = dropped < len(rules.terminals)
        for other, part in enumerate(parts):
            for pin in range(part.pins):
                if part.nodes[pin] == dropped and not (other == index and is_needed):
                    part.nodes[pin] = kept


@helper
def _drop_idle_parts(rules: WiringRules, wiring: PartList) -> None:
    """Drop the parts whose ends are one node, or that hang on the rest by a single node."""
    neighbours = wiring.by_node
    anchors = (1 << len(rules.terminals)) - 1  # the nodes that have other ways for a current
    for node in range(MOST_NODES):
        neighbours[node] = 0
    used = 0
    for part in wiring.parts[: wiring.length[0]]:
        used |= node_set(part)
        if law_of(rules, part) == Law.OPAMP:
            anchors |= node_set(part)
        for pin in range(part.pins):
            neighbours[part.nodes[pin]] |= node_set(part)

    idle = 0
    for cut in range(len(rules.terminals) + rules.inner_nodes):
        if has(used, cut):
            others = used & ~(1 << cut)
            idle |= others & ~reached_from(anchors & others, others, neighbours)

    for index in range(wiring.length[0] - 1, -1, -1):
        part = wiring.parts[index]
        if node_set(part) & idle or part.nodes[0] == part.nodes[1]:
            remove(wiring, index)


@helper
def reached_from(start: int, allowed: int, neighbours: Array) -> int:
    """The set of the nodes that paths through `allowed` ones lead to, with those at the `start`."""
    reached = start
    visited = 0
    while reached != visited:
        node = 0
        while not has(reached & ~visited, node):
            node += 1
        visited |= 1 << node
        reached |= neighbours[node] & allowed
    return reached


@helper
def _merge_a_pair(rules: WiringRules, wiring: PartList) -> bool:
    """Make one part of two of a kind that lie in parallel or in series. False if there are none."""
    parts = wiring.parts[: wiring.length[0]]
    pins_at = wiring.by_node
    for node in range(MOST_NODES):
        pins_at[node] = 0
    for part in parts:
        for pin in range(part.pins):
            pins_at[part.nodes[pin]] += 1

    for index, second in enumerate(parts):
        choice = rules.choices[second.kind]
        # Two values of a series can make one that it lacks, and two fixed losses differ from one.
        if not choice.has_value or choice.preferred > 0 or choice.loss > 0:
            continue
        for first in parts[:index]:
            if first.kind == second.kind and _merge(rules, first, second, pins_at):
                remove(wiring, index)
                return True
    return False


@inlined
def _merge(rules: WiringRules, first: Any, second: Any, pins_at: Array) -> bool:
    """Make `first` stand for both parts, if one can."""
    choice = rules.choices[first.kind]
    # The admittance is in proportion to 10^(sign * constant).
    sign = choice.exponent if choice.law == Law.CAPACITOR else -choice.exponent
    if node_set(first) == node_set(second):
        return _add_values(choice, first, second, sign)

    for pin in range(2):
        joint = first.nodes[pin]
        is_only_joint = joint >= len(rules.terminals) and pins_at[joint] == 2
        if is_only_joint and has(node_set(second), joint):
            if not _add_values(choice, first, second, -sign):
                return False
            first.nodes[pin] = second.nodes[0] + second.nodes[1] - joint
            return True
    return False


@inlined
def _add_values(choice: Any, first: Any, second: Any, sign: float) -> bool:
    """Give `first` the sum of 10^(sign * constant) over both parts, unless that is out of range."""
    constant = sign * math.log10(10 ** (sign * first.constant) + 10 ** (sign * second.constant))
    if not choice.least_constant <= constant <= choice.most_constant:
        return False
    first.constant = constant
    return True


@helper
def structure_hash(rules: WiringRules, wiring: PartList) -> int:
    """A hash that is blind to values, to the order of the parts, and to the names of inner nodes.

    Each node has a hash, which takes in those of its neighbours in every round.
    """
    hashes = wiring.by_node
    sums = wiring.next_by_node
    node_count = len(rules.terminals) + rules.inner_nodes
    for node in range(node_count):
        hashes[node] = extend_hash(0, min(node, len(rules.terminals)))

    total = 0
    for _round in range(_HASH_ROUNDS):
        for node in range(node_count):
            sums[node] = 0
        total = 0
        for part in wiring.parts[: wiring.length[0]]:
            is_symmetric = part.pins == 2
            part_hash = 0
            for pin in range(part.pins):
                part_hash += extend_hash(hashes[part.nodes[pin]], 0 if is_symmetric else pin)
            part_hash = extend_hash(part_hash, part.kind)
            total += part_hash
            for pin in range(part.pins):
                sums[part.nodes[pin]] += extend_hash(part_hash, 0 if is_symmetric else pin)
        for node in range(node_count):
            hashes[node] = extend_hash(hashes[node], sums[node])
    return total
