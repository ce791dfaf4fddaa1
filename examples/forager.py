"""An agent with a state: it walks along a row of squares, and has to pick up the coins."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import gpsfs

Action = Callable[[], None]  # an argument of this type runs only when it is called


@dataclass
class Forager:
    coins: np.ndarray
    energy: int
    place: int = 0
    halted: bool = False  # setting this ends the program


def spend(forager):
    forager.energy -= 1
    forager.halted = forager.energy <= 0


def step(forager: Forager) -> None:
    forager.place = (forager.place + 1) % len(forager.coins)
    spend(forager)


def pick(forager: Forager) -> None:
    forager.coins[forager.place] = False
    spend(forager)


def if_coin(forager: Forager, then: Action, otherwise: Action) -> None:
    if forager.coins[forager.place]:
        then()
    else:
        otherwise()


def repeat(times: int, action: Action) -> None:
    for _ in range(times):
        action()


def both(first: None, second: None) -> None:
    pass


def coins_left(program, coins):
    forager = Forager(coins.copy(), energy=len(coins) + coins.sum())
    while not forager.halted:
        program(forager)
    return forager.coins.sum()


@gpsfs.problem
def forage(seed: int, squares: int = 60):
    return gpsfs.Task(
        state=Forager,
        returns=None,
        primitives=[step, pick, if_coin, repeat, both, gpsfs.Choice([2, 3, 4])],
        fitness=coins_left,
        data=np.random.default_rng(seed).random(squares) < 0.4,
    )
