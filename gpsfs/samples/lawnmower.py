"""Koza's lawnmower, on a lawn that wraps around."""

from dataclasses import dataclass
from itertools import product
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from gpsfs.compiler.definition import problem
from gpsfs.compiler.task import Adf, Choice, Member, Task
from gpsfs.jit.policy import Array

Vector = tuple[int, int]
Side = Annotated[int, Field(ge=1, le=1000), "In squares."]
MOST_ACTIONS = 100  # turns, and moves; the one after that is the last to act


@dataclass
class Mower:
    mown: Array
    x: int
    y: int
    ahead_x: int = 0
    ahead_y: int = -1
    turns: int = 0
    moves: int = 0
    squares: int = 0
    halted: bool = False


def wrapped(value: int, size: int) -> int:
    """A division is slow, and seldom needed."""
    value += size * (value < 0) - size * (value >= size)
    return value if 0 <= value < size else value % size


def left(mower: Mower) -> Vector:
    mower.ahead_x, mower.ahead_y = mower.ahead_y, -mower.ahead_x
    mower.turns += 1
    mower.halted = mower.turns > MOST_ACTIONS
    return 0, 0


def frog(mower: Mower, jump: Vector) -> Vector:
    (right, ahead), (width, height) = jump, mower.mown.shape
    mower.x = wrapped(mower.x + ahead * mower.ahead_x - right * mower.ahead_y, width)
    mower.y = wrapped(mower.y + ahead * mower.ahead_y + right * mower.ahead_x, height)
    mower.squares += not mower.mown[mower.x, mower.y]
    mower.mown[mower.x, mower.y] = True
    mower.moves += 1
    mower.halted = mower.moves > MOST_ACTIONS or mower.squares == width * height
    return jump


def mow(mower: Mower) -> Vector:
    frog(mower, (0, 1))
    return 0, 0


def vma(mower: Mower, a: Vector, b: Vector) -> Vector:
    width, height = mower.mown.shape
    return wrapped(a[0] + b[0], width), wrapped(a[1] + b[1], height)


def prog2(first: Vector, second: Vector) -> Vector:
    return second


def squares_left(program: Any, lawn: Vector) -> tuple[int, int]:
    width, height = lawn
    mower = Mower(np.zeros((width, height), np.bool_), 4 % width, 4 % height)
    program(mower)
    return width * height - mower.squares, mower.squares


@problem
def lawnmower(
    lawn_width: Side = 8,
    lawn_height: Side = 8,
    use_adfs: Annotated[bool, "Evolve two functions beside the main tree."] = True,
) -> Task:
    vector = Choice(list(product(range(lawn_width), range(lawn_height))))
    basics: list[Member] = [left, mow, vma, prog2, vector]
    adf0 = Adf("ADF0", [], Vector, basics)
    adf1 = Adf("ADF1", [Vector], Vector, [*basics, frog, adf0])
    return Task(
        primitives=[*basics, frog, *([adf0, adf1] if use_adfs else [])],
        returns=Vector,
        state=Mower,
        fitness=squares_left,
        data=(lawn_width, lawn_height),
        raw=lambda standardized, hits: hits,
    )
