"""An ant that eats along a trail.

A tree is first turned into a table that gives, after each action, the next one with and without
food ahead. A walk then costs one step for each action, however large the tree.
"""

from enum import IntEnum
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import PlainSerializer, PlainValidator

from gpsfs.config.settings import Settings, key
from gpsfs.config.values import Flag, Positive, Shown
from gpsfs.gp.anatomy import find_ends
from gpsfs.gp.language import Language, Primitive, Tree
from gpsfs.gp.memo import remembering
from gpsfs.gp.population import Population, genes_of
from gpsfs.gp.problem import Description, Evaluator, Problem, Scores, Table, with_workspace
from gpsfs.jit.policy import Array, inlined, kernel, unsigned
from gpsfs.samples.ant.trail import find_trail, read_trail

_ARITIES = {
    "move": 0,
    "left": 0,
    "right": 0,
    "if-food-ahead": 2,
    "progn2": 2,
    "progn3": 3,
    "progn4": 4,
}
_NO_FOOD = 2**62
_AHEAD = 3


class _Opcode(IntEnum):
    MOVE = 0
    LEFT = 1
    RIGHT = 2
    IF_FOOD_AHEAD = 3


class AntSettings(Settings):
    trail: Annotated[Any, PlainValidator(find_trail), PlainSerializer(str), Shown("file")] = key(
        "santafe.trl", "A trail file; santafe.trl and losaltos.trl are found from anywhere."
    )
    maxtime: Positive = key(400, "How many actions the ant has.", le=100_000_000)
    use_progn4: Flag = key(False, "Add progn4 to the functions.")


class _World(NamedTuple):
    """A pose is 16 times a square, plus 4 times a heading: east, north, west or south."""

    poses: Array  # [pose + action]: the pose after it; [pose + _AHEAD]: the square ahead
    food: int
    maxtime: int
    opcodes: Array


class _Walk(NamedTuple):
    eaten: Array  # [square]: the last walk that ate its food
    walks: Array  # how many there have been
    visited: Array  # [square]; kept only for a drawing
    ends: Array
    stack: Array
    afters: Array  # [node]: where to go on, having come up to it
    steps: Array  # [2 * node + food ahead]: 4 times the next such row, plus the action


class Ant(Problem):
    settings_model = AntSettings

    def __init__(self, settings: AntSettings, seed: int) -> None:
        super().__init__(settings, seed)
        names = tuple(_ARITIES)[: None if settings.use_progn4 else -1]
        primitives = [Primitive(name, "action", ("action",) * _ARITIES[name]) for name in names]
        self.language = Language(primitives, [Tree("TREE", "action", names)])
        self.food = read_trail(settings.trail)
        opcodes = self.language.grammar.opcodes
        self._world = _World(
            _poses(*self.food.shape), int(self.food.sum()), settings.maxtime, opcodes
        )

    def _workspace(self, size: int, squares: int = 0) -> tuple[_World, _Walk]:
        eaten = np.where(self.food.ravel(), 0, _NO_FOOD)
        ends, stack, afters = np.empty((3, size + 2), np.uint32)
        return self._world, _Walk(
            eaten,
            np.zeros(1, np.int64),
            np.zeros(squares, bool),
            ends,
            stack,
            afters,
            np.empty(2 * size + 2, np.uint32),
        )

    def evaluator(self) -> Evaluator:
        return remembering(with_workspace(_evaluate, self._workspace))

    def raw(self, standardized: float, hits: int) -> float:
        return hits

    def describe(self, individual: Population) -> Description:
        world, walk = self._workspace(individual.largest(), self.food.size)
        _evaluate(individual, np.arange(1), Scores.empty(1), world, walk)
        squares = np.array(list(".#+*"))[self.food + 2 * walk.visited.reshape(self.food.shape)]
        rows = [["".join(row)] for row in squares]
        return Description(tables=[Table("Path (+), food eaten (*) and left (#)", ["path"], rows)])


def _poses(height: int, width: int) -> Array:
    y, x, heading = np.indices((height, width, 4), np.int32)
    across, down = np.array([1, 0, -1, 0])[heading], np.array([0, -1, 0, 1])[heading]
    here, ahead = y * width + x, (y + down) % height * width + (x + across) % width
    after = (4 * ahead + heading, 4 * here + (heading + 1) % 4, 4 * here + (heading + 3) % 4)
    return np.stack([*(4 * pose for pose in after), ahead], axis=-1).ravel().astype(np.uint32)


@kernel
def _evaluate(
    population: Population, individuals: Array, scores: Scores, world: _World, walk: _Walk
) -> None:
    for individual in individuals:
        opcodes = genes_of(population.genes, population.spans[individual, 0]).opcodes
        _tabulate(opcodes, world.opcodes, walk)
        scores.hits[individual] = _walk(world, walk)
        scores.standardized[individual] = world.food - scores.hits[individual]


@inlined
def _tabulate(opcodes: Array, table: Array, walk: _Walk) -> None:
    ends, afters, steps = walk.ends, walk.afters, walk.steps
    size, one, two = unsigned(len(opcodes)), unsigned(1), unsigned(2)
    find_ends(opcodes, table, ends, walk.stack)
    # A leaf is followed by the next node, unless that is the other branch of a condition.
    for node in range(size):
        afters[node] = node
    afters[size], ends[size] = 0, size
    for node in range(size):
        is_condition = opcodes[node] == _Opcode.IF_FOOD_AHEAD
        afters[ends[node + one] if is_condition else size + one] = afters[ends[node]]
    for turn in range(size):
        node = size - one - turn
        is_leaf, own = (
            opcodes[node] < _Opcode.IF_FOOD_AHEAD,
            np.uint32(afters[node + one] * 8 + opcodes[node]),
        )
        otherwise = (
            unsigned(ends[node + one]) if opcodes[node] == _Opcode.IF_FOOD_AHEAD else node + one
        )
        hungry, fed = steps[two * otherwise], steps[two * node + two + one]
        steps[two * node], steps[two * node + one] = (own, own) if is_leaf else (hungry, fed)


@inlined
def _walk(world: _World, walk: _Walk) -> int:
    walk.walks[0] += 1
    now, pose, row, eaten = walk.walks[0], unsigned(0), unsigned(0), 0
    for _ in range(world.maxtime):
        ahead = world.poses[pose + unsigned(_AHEAD)]
        step = walk.steps[row]
        if walk.eaten[ahead] < now:
            step = walk.steps[row + unsigned(1)]
            if step & 3 == _Opcode.MOVE:
                walk.eaten[ahead] = now
                eaten += 1
                if eaten == world.food and not len(walk.visited):
                    break
        pose, row = unsigned(world.poses[pose + (step & unsigned(3))]), step >> unsigned(2)
        if len(walk.visited):
            walk.visited[pose >> unsigned(4)] = True
            if eaten == world.food:
                break
    return eaten
