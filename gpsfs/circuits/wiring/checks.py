"""Whether a tidied list of parts keeps to the rules."""

from gpsfs.circuits.netlist.components import Law
from gpsfs.circuits.nodal.parts import NONE
from gpsfs.circuits.wiring.part_list import (
    MOST_NODES,
    PartList,
    count_parts,
    has,
    law_of,
    node_set,
)
from gpsfs.circuits.wiring.rules import WiringRules
from gpsfs.circuits.wiring.tidying import reached_from
from gpsfs.jit.policy import Array, helper, inlined


@helper
def is_allowed(rules: WiringRules, wiring: PartList) -> bool:
    """Whether it has no more parts than it may, and each of them where it may be."""
    if count_parts(rules, wiring) > rules.most_parts:
        return False
    for kind in range(rules.kinds):
        choice = rules.choices[kind]
        count = 0
        for part in wiring.parts[: wiring.length[0]]:
            if part.kind == kind:
                count += 1
                if choice.is_grounded and not has(node_set(part), rules.ground):
                    return False
        if count > choice.most:
            return False
    if rules.is_ladder and not _is_ladder(rules, wiring):
        return False
    return _has_dc_feedback(rules, wiring)


@helper
def _is_ladder(rules: WiringRules, wiring: PartList) -> bool:
    """Whether no loop avoids the ground, once parts in series and in parallel count as one arm."""
    neighbours = wiring.by_node
    for node in range(MOST_NODES):
        neighbours[node] = 0
    for part in wiring.parts[: wiring.length[0]]:
        for pin in range(part.pins):
            neighbours[part.nodes[pin]] |= node_set(part) & ~(1 << part.nodes[pin])

    while _bypass_a_node(neighbours, len(rules.terminals), 2):
        pass
    if rules.ground != NONE:
        neighbours[rules.ground] = 0
        for node in range(MOST_NODES):
            neighbours[node] &= ~(1 << rules.ground)
    while _bypass_a_node(neighbours, 0, 1):  # a tree is used up from its leaves
        pass

    for node in range(MOST_NODES):  # noqa: SIM110 (numba has no `all` of a generator)
        if neighbours[node] != 0:
            return False
    return True


@helper
def _bypass_a_node(neighbours: Array, first_node: int, most_neighbours: int) -> bool:
    """Take out a node that has few neighbours, and join those instead. False if there is none."""
    for node in range(first_node, MOST_NODES):
        own = neighbours[node]
        if 0 < _size_of(own) <= most_neighbours:
            neighbours[node] = 0
            for other in range(MOST_NODES):
                if has(own, other):
                    neighbours[other] = (neighbours[other] | own) & ~(1 << node) & ~(1 << other)
            return True
    return False


@inlined
def _size_of(nodes: int) -> int:
    size = 0
    while nodes != 0:
        nodes &= nodes - 1  # which clears the lowest bit
        size += 1
    return size


@helper
def _has_dc_feedback(rules: WiringRules, wiring: PartList) -> bool:
    """Whether each op-amp's output reaches an input at DC. If not, its offset saturates it."""
    leads_to = wiring.by_node
    for node in range(MOST_NODES):
        leads_to[node] = rules.dc_neighbours[node] if node < len(rules.terminals) else 0
    outputs = 0
    for part in wiring.parts[: wiring.length[0]]:
        if law_of(rules, part) == Law.OPAMP:
            outputs |= 1 << part.nodes[2]
    for part in wiring.parts[: wiring.length[0]]:
        law = law_of(rules, part)
        for pin in range(2):
            if law == Law.OPAMP:
                leads_to[part.nodes[pin]] |= 1 << part.nodes[2]
            elif law != Law.CAPACITOR:  # but nothing moves an output from outside
                leads_to[part.nodes[pin]] |= node_set(part) & ~outputs

    for part in wiring.parts[: wiring.length[0]]:
        if law_of(rules, part) == Law.OPAMP:
            inputs = 1 << part.nodes[0] | 1 << part.nodes[1]
            if not reached_from(1 << part.nodes[2], ~rules.held, leads_to) & inputs:
                return False
    return True
