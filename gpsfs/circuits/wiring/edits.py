"""The operator `edit` for netlists: one or a few of the small changes that a designer would try.

A child keeps its parent's values wherever it keeps its parts, so that its fit starts from a design
that works. An edit that does not suit a list changes nothing, and others are then drawn.
"""

from enum import IntEnum
from typing import Any

import numpy as np

from gpsfs.circuits.netlist.components import Law
from gpsfs.circuits.nodal.parts import NONE
from gpsfs.circuits.wiring.checks import is_allowed
from gpsfs.circuits.wiring.part_list import (
    MOST_LISTED,
    PartList,
    bounded,
    has,
    node_set,
    read_tree,
    remove,
    unused_node,
)
from gpsfs.circuits.wiring.rules import WiringRules
from gpsfs.circuits.wiring.tidying import structure_hash, tidy
from gpsfs.gp.population import Genes
from gpsfs.gp.randomness import integer_below, normal, one_in, uniform, weighted
from gpsfs.jit.policy import Array, helper, inlined, signed


class _Edit(IntEnum):
    ADD = 0  # a part between any two nodes
    PARALLEL = 1  # a part beside another
    SERIES = 2  # a part in series with another
    SPLIT = 3  # a node becomes two, with a part between them
    SECTION = 4  # the same, and a further part from the new node to any other
    OPEN = 5  # a part is taken out
    SHORT = 6  # a part becomes a wire
    CHANGE = 7  # a part becomes one of another kind
    MOVE = 8  # one end of a part goes to another node
    FOLLOWER = 9  # a node becomes two, with an op-amp that passes its voltage on
    OPAMP = 10  # an op-amp between any nodes


_WEIGHTS = np.array([2.0, 1.0, 1.0, 1.0, 2.0, 2.0, 2.0, 1.0, 2.0, 1.0, 1.0])  # by _Edit
_FURTHER_EDIT = 0.45  # the chance of one more, each time
_MOST_EDITS = 4
_TRIES = 50
_VALUE_SCATTER = 0.5  # in decades
_WIRE = 0  # the first kind


@helper
def edit_structure(rules: WiringRules, parent: Genes, wiring: PartList, rng: Array) -> bool:
    """Fill the list with a tidied, allowed child of another structure. False if none is found."""
    if len(rules.terminals) == 0:
        return False
    read_tree(rules, parent, wiring)
    tidy(rules, wiring)
    parents_hash = structure_hash(rules, wiring)
    for _try in range(_TRIES):
        read_tree(rules, parent, wiring)
        tidy(rules, wiring)
        for _edit in range(_MOST_EDITS):
            if wiring.length[0] + 2 <= MOST_LISTED:
                _apply(rules, wiring, weighted(rng, _WEIGHTS), rng)
            if uniform(rng) >= _FURTHER_EDIT:
                break
        tidy(rules, wiring)
        if is_allowed(rules, wiring) and structure_hash(rules, wiring) != parents_hash:
            return True
    return False


@helper
def scatter_values(rules: WiringRules, parent: Genes, wiring: PartList, rng: Array) -> None:
    """Fill the list with the parent's parts, and move each of their values."""
    read_tree(rules, parent, wiring)
    for index in range(len(wiring.tuned)):
        wiring.tuned[index] += _VALUE_SCATTER * uniform(rng) * normal(rng)
    for part in wiring.parts[: wiring.length[0]]:
        part.constant += _VALUE_SCATTER * uniform(rng) * normal(rng)


@helper
def _apply(rules: WiringRules, wiring: PartList, edit: int, rng: Array) -> None:
    node = _any_node(rules, wiring, rng)
    other_node = _any_node(rules, wiring, rng)
    new_node = unused_node(rules, wiring)
    is_of_opamp = edit == _Edit.FOLLOWER or edit == _Edit.OPAMP
    if is_of_opamp and _opamp_kind(rules) == NONE:
        return
    if edit == _Edit.ADD or wiring.length[0] == 0 or new_node == NONE:
        _add_element(rules, wiring, node, other_node, rng)
    elif edit == _Edit.SPLIT or edit == _Edit.SECTION:
        _move_some_pins(wiring, node, new_node, rng)
        _add_element(rules, wiring, node, new_node, rng)
        if edit == _Edit.SECTION:
            _add_element(rules, wiring, new_node, other_node, rng)
    elif edit == _Edit.FOLLOWER:
        _add_follower(rules, wiring, node, new_node, rng)
    elif edit == _Edit.OPAMP:
        plus = _any_node(rules, wiring, rng)
        _append(rules, wiring, _opamp_kind(rules), (plus, node, other_node))
    else:
        _change_a_part(rules, wiring, edit, node, new_node, rng)


@inlined
def _change_a_part(
    rules: WiringRules, wiring: PartList, edit: int, node: int, new_node: int, rng: Array
) -> None:
    index = integer_below(rng, wiring.length[0])
    part = wiring.parts[index]
    pin = integer_below(rng, part.pins)
    end = signed(part.nodes[pin])
    other_end = signed(part.nodes[(pin + 1) % part.pins])
    if edit == _Edit.MOVE:
        part.nodes[pin] = node
    elif edit == _Edit.SERIES:
        part.nodes[pin] = new_node
        _add_element(rules, wiring, end, new_node, rng)
    elif edit == _Edit.PARALLEL:
        _add_element(rules, wiring, end, other_end, rng)
    else:
        remove(wiring, index)
        if edit == _Edit.SHORT:
            _append(rules, wiring, _WIRE, (end, other_end, 0))
        elif edit == _Edit.CHANGE:
            _add_element(rules, wiring, end, other_end, rng)


@helper
def _any_node(rules: WiringRules, wiring: PartList, rng: Array) -> int:
    """Draw a terminal or an inner node that is in use. The ground counts twice."""
    used = (1 << len(rules.terminals)) - 1
    for part in wiring.parts[: wiring.length[0]]:
        used |= node_set(part)
    chosen = rules.ground
    candidates = 0 if rules.ground == NONE else 1
    for node in range(len(rules.terminals) + rules.inner_nodes):
        if has(used, node):
            candidates += 1
            if one_in(rng, candidates):
                chosen = node
    return chosen


@helper
def _move_some_pins(wiring: PartList, node: int, new_node: int, rng: Array) -> None:
    """Move a random share of the pins at a node to another."""
    share = uniform(rng) + 0.2
    for part in wiring.parts[: wiring.length[0]]:
        for pin in range(part.pins):
            if part.nodes[pin] == node and uniform(rng) < share:
                part.nodes[pin] = new_node


@helper
def _append(rules: WiringRules, wiring: PartList, kind: int, nodes: tuple[int, int, int]) -> Any:
    part = wiring.parts[wiring.length[0]]
    wiring.length[0] += 1
    part.kind = kind
    part.pins = rules.choices[kind].pins
    part.constant = 0.0
    for pin in range(3):
        part.nodes[pin] = nodes[pin]
    return part


@helper
def _add_element(rules: WiringRules, wiring: PartList, first: int, second: int, rng: Array) -> None:
    """Add a part of any kind that has a value. That is near a like part's, or the typical one."""
    kind = NONE
    candidates = 0
    for candidate in range(rules.kinds):
        if rules.choices[candidate].has_value:
            candidates += 1
            if one_in(rng, candidates):
                kind = candidate

    model = 0.0
    candidates = 1
    for part in wiring.parts[: wiring.length[0]]:
        if part.kind == kind:
            candidates += 1
            if one_in(rng, candidates):
                model = part.constant
    added = _append(rules, wiring, kind, (first, second, 0))
    added.constant = bounded(rules.choices[kind], model + _VALUE_SCATTER * normal(rng))


@helper
def _opamp_kind(rules: WiringRules) -> int:
    """NONE if no op-amp may be added."""
    for kind in range(rules.kinds):
        if rules.choices[kind].law == Law.OPAMP:
            return kind
    return NONE


@inlined
def _add_follower(
    rules: WiringRules, wiring: PartList, node: int, new_node: int, rng: Array
) -> None:
    """The follower drives the node from a new one, or the other way round.

    It may also drive the grounded end of a part, which is how a Sallen-Key stage gets its peak.
    """
    _move_some_pins(wiring, node, new_node, rng)
    source, output = (node, new_node) if one_in(rng, 2) else (new_node, node)
    part = wiring.parts[integer_below(rng, wiring.length[0])]
    for pin in range(part.pins):
        if part.nodes[pin] == rules.ground:
            part.nodes[pin] = output
    _append(rules, wiring, _opamp_kind(rules), (source, output, output))
