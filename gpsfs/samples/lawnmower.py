"""Koza's lawnmower, which has to mow every square of a lawn that wraps around.

Every primitive gives a vector, so that any one can be the argument of any other. Those that are
there for their effect give (0, 0). x counts squares to the east, and y to the south.
"""

from dataclasses import dataclass
from itertools import product
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from gpsfs.compiler.definition import problem
from gpsfs.compiler.task import Adf, Choice, PrimitiveLike, Task, primitive
from gpsfs.jit.policy import Array

Vector = tuple[int, int]
Side = Annotated[int, Field(ge=1, le=1000), "In squares."]

START = 4  # the first square's x, and its y
# As in lil-gp, the turn or the move that goes over its limit still acts, and is the last to do so.
MOST_TURNS = 100
MOST_MOVES = 100


@dataclass
class Mower:
    """The state of one run of a program. A primitive that names this class is given it."""

    is_mown: Array  # [x, y]
    x: int
    y: int
    ahead_x: int = 0  # the step to the square ahead, which is north at first
    ahead_y: int = -1
    turns: int = 0
    moves: int = 0
    mown_squares: int = 0
    halted: bool = False  # setting this ends the program


def wrapped(position: int, size: int) -> int:
    """`position % size`, without the slow division for a position that is near the lawn.

    This, and counting mown squares without a branch, take an eighth off the time of a run.
    """
    if position < 0:
        position += size
    if position >= size:
        position -= size
    if 0 <= position < size:
        return position
    return position % size


def left(mower: Mower) -> Vector:
    """Turn left on the spot."""
    old_ahead_x = mower.ahead_x
    mower.ahead_x = mower.ahead_y
    mower.ahead_y = -old_ahead_x

    mower.turns += 1
    mower.halted = mower.turns > MOST_TURNS
    return 0, 0


def frog(mower: Mower, jump: Vector) -> Vector:
    """Jump so many squares to the right and ahead, mow the square there, and give the jump."""
    right, ahead = jump
    width, height = mower.is_mown.shape
    mower.x = wrapped(mower.x + ahead * mower.ahead_x - right * mower.ahead_y, width)
    mower.y = wrapped(mower.y + ahead * mower.ahead_y + right * mower.ahead_x, height)

    # Both lines run in either case, since the processor would often guess a branch wrong.
    newly_mown = 0 if mower.is_mown[mower.x, mower.y] else 1
    mower.mown_squares += newly_mown
    mower.is_mown[mower.x, mower.y] = True

    mower.moves += 1
    mower.halted = mower.moves > MOST_MOVES or mower.mown_squares == width * height
    return jump


def mow(mower: Mower) -> Vector:
    """Move one square ahead, and mow it."""
    frog(mower, (0, 1))
    return 0, 0


def vma(mower: Mower, a: Vector, b: Vector) -> Vector:
    """Vector modular addition: the sum, wrapped to the size of the lawn."""
    width, height = mower.is_mown.shape
    a_x, a_y = a
    b_x, b_y = b
    return wrapped(a_x + b_x, width), wrapped(a_y + b_y, height)


@primitive(associative=True)
def prog2(first: Vector, second: Vector) -> Vector:
    """Do one thing and then another. Both have run by now, as all arguments do before a call."""
    return second


def squares_left(program: Any, lawn_size: Vector) -> tuple[int, int]:
    """The fitness: how many squares one run of the program leaves, and how many it mows."""
    width, height = lawn_size
    mower = Mower(np.zeros((width, height), np.bool_), x=START % width, y=START % height)
    program(mower)
    return width * height - mower.mown_squares, mower.mown_squares


@problem
def lawnmower(
    lawn_width: Side = 8,
    lawn_height: Side = 8,
    use_adfs: Annotated[bool, "Evolve two functions beside the main tree."] = True,
) -> Task:
    """The task, with Koza's two ADFs, of which the second can call the first."""
    constant_vector = Choice(list(product(range(lawn_width), range(lawn_height))))
    basics: list[PrimitiveLike] = [left, mow, vma, prog2, constant_vector]
    primitives = [*basics, frog]
    if use_adfs:
        adf0 = Adf("ADF0", arguments=[], returns=Vector, primitives=basics)
        adf1 = Adf("ADF1", arguments=[Vector], returns=Vector, primitives=[*basics, frog, adf0])
        primitives += [adf0, adf1]

    return Task(
        primitives=primitives,
        returns=Vector,
        state=Mower,
        fitness=squares_left,
        data=(lawn_width, lawn_height),
        raw=lambda standardized, hits: hits,
    )
