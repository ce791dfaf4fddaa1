"""The ant's world, a grid that wraps around, and a walk through it.

Squares are numbered row by row. A pose is a square and a heading, and is numbered too, so that the
effect of each action is looked up in a table and not computed.
"""

from typing import NamedTuple

import numpy as np

from gpsfs.jit.policy import Array, inlined, unsigned
from gpsfs.samples.ant.program import AntOpcode, AntProgram, next_step

# The headings are east, north, west and south, so a left turn leads to the next one.
_HEADINGS = 4
_COLUMN_STEPS = np.array([1, 0, -1, 0])
_ROW_STEPS = np.array([0, -1, 0, 1])
_FIRST_POSE = 0  # at the top left, facing east

_POSE = np.dtype(
    [
        ("square_ahead", "u4"),
        ("after", "u4", (3,)),  # the next pose, by the opcode of the action
    ]
)


class AntWorld(NamedTuple):
    """What is the same for all ants."""

    poses: Array  # [pose]: a _POSE
    total_food: int
    most_actions: int

    @classmethod
    def of(cls, food: Array, most_actions: int) -> "AntWorld":
        """The world of a trail, which says by [row, column] where there is food."""
        height, width = food.shape
        return cls(_pose_table(height, width), int(food.sum()), most_actions)


class WalkBuffers(NamedTuple):
    """What a walk changes, for one thread."""

    has_food: Array  # [square]; the food is put back after each walk
    eaten_squares: Array  # the squares that were emptied, in their order
    visited: Array  # [square]: whether an action ended there; empty unless the path is to be drawn

    @classmethod
    def of(cls, food: Array, keeps_path: bool) -> "WalkBuffers":
        """Fresh buffers for a trail, which says by [row, column] where there is food."""
        return cls(
            has_food=food.flatten(),
            eaten_squares=np.empty(food.sum(), np.uint32),
            visited=np.zeros(food.size if keeps_path else 0, bool),
        )


def _pose_table(height: int, width: int) -> Array:
    """The _POSE of each pose, whose number is `square * _HEADINGS + heading`."""
    row, column, heading = np.indices((height, width, _HEADINGS), np.int32)
    square = row * width + column
    row_ahead = (row + _ROW_STEPS[heading]) % height
    column_ahead = (column + _COLUMN_STEPS[heading]) % width
    square_ahead = row_ahead * width + column_ahead

    poses = np.empty((height, width, _HEADINGS), _POSE)
    poses["square_ahead"] = square_ahead
    poses["after"][..., AntOpcode.MOVE] = square_ahead * _HEADINGS + heading
    poses["after"][..., AntOpcode.LEFT] = square * _HEADINGS + (heading + 1) % _HEADINGS
    poses["after"][..., AntOpcode.RIGHT] = square * _HEADINGS + (heading - 1) % _HEADINGS
    return poses.ravel()


@inlined
def walk(program: AntProgram, opcodes: Array, world: AntWorld, buffers: WalkBuffers) -> int:
    """Run the loaded tree until the time or the food is used up, and return how much was eaten.

    The pose and the node are unsigned, which spares numba's test for negative indices.
    """
    pose = unsigned(_FIRST_POSE)
    node = unsigned(0)
    eaten = 0
    for _ in range(world.most_actions):
        square_ahead = world.poses[pose].square_ahead
        if buffers.has_food[square_ahead]:
            step = next_step(program, opcodes, node, is_food_ahead=True)
            if step.action == AntOpcode.MOVE:
                buffers.has_food[square_ahead] = False
                buffers.eaten_squares[eaten] = square_ahead
                eaten += 1
        else:
            step = next_step(program, opcodes, node, is_food_ahead=False)

        pose = unsigned(world.poses[pose].after[step.action])
        node = unsigned(step.next_node)
        if len(buffers.visited) > 0:
            buffers.visited[pose // unsigned(_HEADINGS)] = True
        if eaten == world.total_food:
            break

    for square in buffers.eaten_squares[:eaten]:
        buffers.has_food[square] = True
    return eaten
