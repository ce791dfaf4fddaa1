"""An ant's program, which tells its next action from whether there is food ahead.

The ant runs its tree again and again. Only the leaves act, so from one action to the next nothing
changes, and all conditions on the way have the same outcome. The node that the ant has got to and
that outcome thus fix its next step: the leaf that it comes to, and the node at which it goes on.

Each step is worked out once and kept in a table. Most actions then cost one look-up, however large
the tree is.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from gpsfs.gp.node_facts import find_ends
from gpsfs.jit.policy import Array, inlined, signed


class AntOpcode(IntEnum):
    """The first opcodes of the ant's language. The others run their arguments in turn."""

    MOVE = 0
    LEFT = 1
    RIGHT = 2
    IF_FOOD_AHEAD = 3


# An action's opcode, and the node at which the ant goes on after it.
_STEP = np.dtype([("next_node", "u4"), ("action", "u2"), ("is_known", "?")], align=True)


class AntProgram(NamedTuple):
    """What is known of one tree. Its nodes are numbered in prefix order."""

    subtree_ends: Array  # [node]: the first node after its subtree
    continuations: Array  # [node]: where to go on after the leaf just before it
    steps_if_food: Array  # [node]: the _STEP that follows from there if there is food ahead
    steps_if_no_food: Array  # [node]: the _STEP if there is none
    stack: Array  # working memory for `find_ends`

    @classmethod
    def empty(cls, nodes: int) -> "AntProgram":
        """Room for a tree of up to so many nodes."""
        entries = nodes + 1
        return cls(
            subtree_ends=np.empty(entries, np.uint32),
            continuations=np.empty(entries, np.uint32),
            steps_if_food=np.empty(entries, _STEP),
            steps_if_no_food=np.empty(entries, _STEP),
            stack=np.empty(entries, np.uint32),
        )


@inlined
def load_tree(program: AntProgram, opcodes: Array, opcode_table: Array) -> None:
    """Set the program up for the tree with these opcodes. `opcode_table` has their arities."""
    size = len(opcodes)
    find_ends(opcodes, opcode_table, program.subtree_ends, program.stack)
    for node in range(size):
        program.steps_if_food[node].is_known = False
        program.steps_if_no_food[node].is_known = False

    # After a leaf comes the next node, but after the last one the tree starts again,
    for node in range(size):
        program.continuations[node] = node
    program.continuations[size] = 0

    # and after the first branch of a condition, the second one is skipped.
    for node in range(size):
        if opcodes[node] == AntOpcode.IF_FOOD_AHEAD:
            second_branch = program.subtree_ends[node + 1]
            after_condition = program.subtree_ends[node]
            program.continuations[second_branch] = program.continuations[after_condition]


@inlined
def next_step(program: AntProgram, opcodes: Array, node: int, is_food_ahead: bool) -> Any:
    """The _STEP that follows when the loaded tree is run from this node on."""
    step = program.steps_if_food[node] if is_food_ahead else program.steps_if_no_food[node]
    if not step.is_known:
        leaf = _next_leaf(program, opcodes, node, is_food_ahead)
        step.action = opcodes[leaf]
        step.next_node = program.continuations[leaf + 1]
        step.is_known = True
    return step


@inlined
def _next_leaf(program: AntProgram, opcodes: Array, start: int, is_food_ahead: bool) -> int:
    """The first leaf that is reached from the node `start`."""
    node = signed(start)
    while not _is_action(opcodes[node]):
        first_argument = node + 1
        if opcodes[node] == AntOpcode.IF_FOOD_AHEAD and not is_food_ahead:
            node = signed(program.subtree_ends[first_argument])  # the second argument
        else:
            node = first_argument
    return node


@inlined
def _is_action(opcode: int) -> bool:
    """Whether the opcode is a leaf's: a move or a turn."""
    return opcode <= AntOpcode.RIGHT
