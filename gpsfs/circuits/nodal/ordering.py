"""The plan of an elimination: the order of the nodes, and the entries that each step changes.

The node with the fewest neighbours goes first, which keeps the rows short. Driven nodes go last,
when their rows have taken in the feedback around them. Before that, such a row's pivot is only the
inverse of a large gain.
"""

from gpsfs.circuits.nodal.parts import NONE
from gpsfs.circuits.nodal.system import FIRST_UNKNOWN, Equations
from gpsfs.jit.policy import helper, inlined, signed


@helper
def plan_elimination(equations: Equations) -> bool:
    """Give the stamps their entries, and fill in the pivots. False if there is no room."""
    counts = equations.counts[0]
    counts.entries = 0
    for row in range(counts.nodes):
        equations.nodes[row].degree = 0
        equations.nodes[row].is_eliminated = False
        for node in range(counts.nodes):
            equations.entry_of[row, node] = NONE
    for stamp in equations.stamps[: counts.stamps]:
        stamp.entry = _entry(equations, stamp.row, stamp.node)

    neighbour_count = 0
    update_count = 0
    for pivot in equations.pivots[: counts.nodes - FIRST_UNKNOWN]:
        if counts.entries > len(equations.neighbours):
            return False
        pivot.node = _next_node(equations)
        equations.nodes[pivot.node].is_eliminated = True

        pivot.first = neighbour_count
        for node in range(counts.nodes):
            entry = equations.entry_of[pivot.node, node]
            if entry != NONE and not equations.nodes[node].is_eliminated:
                equations.neighbours[neighbour_count].node = node
                equations.neighbours[neighbour_count].entry = entry
                neighbour_count += 1
        pivot.end = neighbour_count

        pivot.first_update = update_count
        for row in range(FIRST_UNKNOWN, counts.nodes):
            factor = equations.entry_of[row, pivot.node]
            if factor == NONE or equations.nodes[row].is_eliminated:
                continue
            if update_count + pivot.end - pivot.first > len(equations.updates):
                return False
            equations.nodes[row].degree -= 1
            for neighbour in equations.neighbours[pivot.first : pivot.end]:
                if neighbour.node != row:
                    update = equations.updates[update_count]
                    update.target = _entry(equations, row, neighbour.node)
                    update.factor = factor
                    update.weight = neighbour.entry
                    update_count += 1
        pivot.end_update = update_count
    return True


@inlined
def _entry(equations: Equations, row: int, node: int) -> int:
    """The index of a[row, node], which is made if it is new."""
    if equations.entry_of[row, node] == NONE:
        equations.entry_of[row, node] = equations.counts[0].entries
        equations.counts[0].entries += 1
        if node >= FIRST_UNKNOWN:
            equations.nodes[row].degree += 1
    return signed(equations.entry_of[row, node])


@inlined
def _next_node(equations: Equations) -> int:
    node_count = equations.counts[0].nodes
    chosen = NONE
    least_rank = 2 * node_count
    for index in range(FIRST_UNKNOWN, node_count):
        node = equations.nodes[index]
        rank = node.degree + (node_count if node.is_driven else 0)
        if not node.is_eliminated and rank < least_rank:
            chosen = index
            least_rank = rank
    return chosen
