"""From a circuit's parts to its equations. Each node k of unknown voltage has the row

    sum(a[k, j] * (V[k] - V[j])) = a[k, DRIVE]

in which j runs over the ground and the other unknown nodes. For most nodes that is Kirchhoff's
current law, and a[k, j] is the admittance between k and j. The output of an op-amp or an amplifier
is *driven*: it gives any current, and its row is

    (V[k] - 0) / gain + (V[k] - V[plus]) - (V[k] - V[minus]) = 0
"""

import math
from typing import Any

from gpsfs.circuits.netlist.components import Law
from gpsfs.circuits.nodal.ordering import plan_elimination
from gpsfs.circuits.nodal.parts import NONE
from gpsfs.circuits.nodal.system import DRIVE, FIRST_UNKNOWN, GROUND, UNIT_BRANCH, Equations
from gpsfs.jit.policy import Array, helper, inlined, signed

_LOG_OF_TEN = math.log(10)


@helper
def set_up(
    equations: Equations, parts: Array, node_count: int, terms: Array, opamp_factor: float
) -> bool:
    """Fill in the equations of a circuit, and plan their elimination. False if it is invalid.

    Each added op-amp gets its gain and its bandwidth times the factor.
    """
    counts = equations.counts[0]
    if len(parts) == 0 or not _number_nodes(equations, parts, node_count):
        return False
    if not _mark_driven_nodes(equations, parts):
        return False

    counts.branches = 0
    counts.stamps = 0
    counts.readings = 0
    counts.columns = 0
    counts.opamps = 0
    counts.gain = 1.0
    counts.is_active = False
    _add_branch(equations, 1.0, 0, False)  # which is UNIT_BRANCH
    for index, part in enumerate(parts):
        equations.branch_of[index] = _add_branch_of(equations, part)
        if not part.is_meter:
            _stamp_part(equations, part, equations.branch_of[index])
        if part.is_added_opamp:  # its two branches are the last ones
            for branch in equations.branches[counts.branches - 2 : counts.branches]:
                branch.coefficient *= opamp_factor
    for term in terms:
        _add_readings(equations, parts, term)
    return plan_elimination(equations)


@helper
def _number_nodes(equations: Equations, parts: Array, node_count: int) -> bool:
    """Fill `node_of`, with one number for nodes that wires join. False if the source is shorted."""
    groups = equations.node_of[:node_count]  # at first, the least node that each is joined to
    for node in range(node_count):
        groups[node] = node
    for part in parts:
        if part.law == Law.WIRE:
            kept = min(groups[part.nodes[0]], groups[part.nodes[1]])
            dropped = max(groups[part.nodes[0]], groups[part.nodes[1]])
            for node in range(node_count):
                if groups[node] == dropped:
                    groups[node] = kept

    source_group = NONE
    for part in parts:
        if part.law == Law.VOLTAGE_SOURCE:
            source_group = groups[part.nodes[0]]

    count = FIRST_UNKNOWN
    for node in range(1, node_count):
        if groups[node] < node:
            equations.node_of[node] = equations.node_of[groups[node]]
        elif node == source_group:
            equations.node_of[node] = DRIVE
        else:
            equations.node_of[node] = count
            count += 1
    equations.counts[0].nodes = count
    return source_group != GROUND and count <= len(equations.nodes)


@helper
def _mark_driven_nodes(equations: Equations, parts: Array) -> bool:
    """False if an output is tied to the ground, to the source or to another output."""
    for node in equations.nodes[: equations.counts[0].nodes]:
        node.is_driven = False
    for part in parts:
        if part.law == Law.OPAMP or part.law == Law.AMPLIFIER:
            output = equations.node_of[part.nodes[2 if part.law == Law.OPAMP else 0]]
            if output < FIRST_UNKNOWN or equations.nodes[output].is_driven:
                return False
            equations.nodes[output].is_driven = True
    return True


@helper
def _add_branch(equations: Equations, coefficient: float, power: int, is_wired: bool) -> int:
    """Add a branch of a fixed value and without loss, and return its index."""
    counts = equations.counts[0]
    branch = equations.branches[counts.branches]
    branch.coefficient = coefficient
    branch.power = power
    branch.is_wired = is_wired
    branch.loss = 0.0
    branch.following_loss = 0.0
    branch.column = NONE
    counts.branches += 1
    return signed(counts.branches - 1)


@helper
def _add_branch_of(equations: Equations, part: Any) -> int:
    """Add the branch that holds a part's value, and return its index."""
    if part.law == Law.WIRE or part.law == Law.VOLTAGE_SOURCE or part.law == Law.CURRENT_SOURCE:
        return UNIT_BRANCH

    power = 0
    if part.law == Law.INDUCTOR:
        power = 1
    elif part.law == Law.CAPACITOR:
        power = -1
    is_admittance = part.law == Law.CAPACITOR or part.law == Law.TRANSCONDUCTOR
    coefficient = 1 / part.value if is_admittance else part.value
    index = _add_branch(equations, coefficient, power, not part.is_meter)

    branch = equations.branches[index]
    branch.loss = part.loss
    branch.following_loss = part.loss if part.has_fixed_q else 0.0
    branch.column = part.column
    branch.exponent = _LOG_OF_TEN * (-part.exponent if is_admittance else part.exponent)
    counts = equations.counts[0]
    counts.columns = max(counts.columns, part.column + 1)
    return index


@helper
def _stamp_part(equations: Equations, part: Any, branch: int) -> None:
    """Add a part to the rows that it enters."""
    counts = equations.counts[0]
    first = equations.node_of[part.nodes[0]]
    second = equations.node_of[part.nodes[1]]
    third = equations.node_of[part.nodes[2]]
    fourth = equations.node_of[part.nodes[3]]
    if part.law <= Law.INDUCTOR:
        _stamp_current(equations, first, first, second, branch)
        _stamp_current(equations, second, second, first, branch)
    elif part.law == Law.TRANSCONDUCTOR:
        _stamp_current(equations, first, third, fourth, branch)
        _stamp_current(equations, second, fourth, third, branch)
        counts.is_active = True
    elif part.law == Law.CURRENT_SOURCE:
        _stamp_injection(equations, first, -1.0)
        _stamp_injection(equations, second, 1.0)
    elif part.law == Law.AMPLIFIER:
        _stamp_difference(equations, first, first, GROUND, branch)
        _stamp_difference(equations, first, fourth, third, UNIT_BRANCH)
        counts.is_active = True
        counts.gain *= 1 + abs(part.value)
    elif part.law == Law.OPAMP:
        roll_off = _add_branch(equations, part.bandwidth, -1, True)
        _stamp_difference(equations, third, third, GROUND, branch)
        _stamp_difference(equations, third, third, GROUND, roll_off)
        _stamp_difference(equations, third, second, first, UNIT_BRANCH)
        counts.is_active = True
        counts.gain *= 1 + part.value
        counts.opamps += 1


@inlined
def _stamp_current(equations: Equations, row: int, high: int, low: int, branch: int) -> None:
    """Let a current of admittance * (V[high] - V[low]) leave a node."""
    if row >= FIRST_UNKNOWN and not equations.nodes[row].is_driven:
        _stamp_difference(equations, row, high, low, branch)


@helper
def _stamp_difference(equations: Equations, row: int, high: int, low: int, branch: int) -> None:
    """Add admittance * (V[high] - V[low]) to a row, as two differences from its own voltage."""
    if high == low:
        return
    for node, sign in ((low, 1.0), (high, -1.0)):
        if node != row:
            _add_stamp(equations, row, node, branch, sign)
        if node == DRIVE:  # of V[row] - 1, the 1 has gone to the right-hand side
            _add_stamp(equations, row, GROUND, branch, sign)


@inlined
def _stamp_injection(equations: Equations, row: int, current: float) -> None:
    """Let a fixed current enter a node."""
    if row >= FIRST_UNKNOWN and not equations.nodes[row].is_driven:
        _add_stamp(equations, row, DRIVE, UNIT_BRANCH, current)


@inlined
def _add_stamp(equations: Equations, row: int, node: int, branch: int, sign: float) -> None:
    counts = equations.counts[0]
    stamp = equations.stamps[counts.stamps]
    stamp.row = row
    stamp.node = node
    stamp.branch = branch
    stamp.sign = sign
    counts.stamps += 1


@helper
def _add_readings(equations: Equations, parts: Array, term: Any) -> None:
    """Add one term of a sum. The current of a voltage source is that of all the parts on it."""
    if term.part == NONE:
        _add_reading(equations, term, UNIT_BRANCH, DRIVE, GROUND)
        return

    is_of_source = parts[term.part].law == Law.VOLTAGE_SOURCE
    for index, part in enumerate(parts):
        first = equations.node_of[part.nodes[0]]
        second = equations.node_of[part.nodes[1]]
        high = first
        low = second
        if part.law == Law.TRANSCONDUCTOR:
            high = equations.node_of[part.nodes[2]]
            low = equations.node_of[part.nodes[3]]
        elif part.law > Law.INDUCTOR:
            continue

        branch = equations.branch_of[index]
        loads_source = is_of_source and not part.is_meter
        if index == term.part or (loads_source and first == DRIVE):
            _add_reading(equations, term, branch, high, low)
        if loads_source and second == DRIVE:
            _add_reading(equations, term, branch, low, high)


@inlined
def _add_reading(equations: Equations, term: Any, branch: int, high: int, low: int) -> None:
    counts = equations.counts[0]
    reading = equations.readings[counts.readings]
    reading.sum = term.sum
    reading.coefficient = term.coefficient
    reading.power = term.power
    reading.branch = branch
    reading.high = high
    reading.low = low
    counts.readings += 1
