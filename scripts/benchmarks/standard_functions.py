"""Standard test functions, and their minimisation by our CMA-ES and by the `cmaes` package."""

from collections.abc import Callable

import numba
import numpy as np
from cmaes import CMA
from scipy.stats import ortho_group

from gpsfs.engine.tuning.cma.strategy import Draws, Strategies, draw, learn
from gpsfs.gp.randomness import new_generator

Function = Callable[[np.ndarray], np.ndarray]  # from a row for each point to their errors

SAMPLES = 18
FIRST_STEP = 0.5
TARGET = 1e-10
MOST_ITERATIONS = 3000


def sphere(x: np.ndarray) -> np.ndarray:
    return (x**2).sum(axis=1)


def ellipsoid(x: np.ndarray) -> np.ndarray:
    return sphere(x * np.logspace(0, 3, x.shape[1]))


def discus(x: np.ndarray) -> np.ndarray:
    return 1e6 * x[:, 0] ** 2 + sphere(x[:, 1:])


def rosenbrock(x: np.ndarray) -> np.ndarray:
    return 100 * sphere(x[:, 1:] - x[:, :-1] ** 2) + sphere(1 - x[:, :-1])


def largest_entry(x: np.ndarray) -> np.ndarray:
    return np.abs(x).max(axis=1)


FUNCTIONS = (sphere, ellipsoid, discus, rosenbrock, largest_entry)


def rotated(function: Function, unknowns: int, seed: int) -> tuple[Function, np.ndarray]:
    """The function in random coordinates, which couple all unknowns, and a point to start from."""
    rng = np.random.default_rng(seed)
    rotation = ortho_group.rvs(unknowns, random_state=rng)
    return lambda x: function(x @ rotation), rng.uniform(-1, 1, unknowns)


@numba.njit
def draw_all(strategies: Strategies, draws: Draws, rng: np.ndarray, points: np.ndarray) -> None:
    """Fill a row of `points` for each sample of the first strategy."""
    for sample in range(len(points)):
        draw(strategies, 0, draws, sample, rng, points[sample])


@numba.njit
def learn_all(strategies: Strategies, draws: Draws, errors: np.ndarray) -> None:
    """End an iteration of the first strategy."""
    learn(strategies, 0, draws, errors)


def one_strategy(start: np.ndarray, lower: float = -np.inf, upper: float = np.inf) -> Strategies:
    """A strategy whose unknowns all have the same bounds."""
    strategies = Strategies.empty(1, len(start), SAMPLES)
    ones = np.ones(len(start))
    strategies.start(0, start, FIRST_STEP * ones, lower * ones, upper * ones)
    return strategies


def our_evaluations(function: Function, strategies: Strategies, seed: int) -> float:
    """How many evaluations gpsfs takes to reach the target; infinity if it doesn't."""
    draws = Draws.empty(strategies)
    points = np.empty(draws.z.shape[1:])
    rng = new_generator()
    rng[0] = seed
    for iteration in range(1, MOST_ITERATIONS):
        draw_all(strategies, draws, rng, points)
        errors = function(points)
        if errors.min() < TARGET:
            return iteration * SAMPLES
        learn_all(strategies, draws, errors)
        if strategies.states["is_degenerate"][0]:
            break
    return np.inf


def packages_evaluations(function: Function, start: np.ndarray, seed: int) -> float:
    """The same for the `cmaes` package."""
    optimizer = CMA(start.copy(), FIRST_STEP, seed=seed, population_size=SAMPLES)
    for iteration in range(1, MOST_ITERATIONS):
        points = np.array([optimizer.ask() for _ in range(SAMPLES)])
        errors = function(points)
        if errors.min() < TARGET:
            return iteration * SAMPLES
        optimizer.tell(list(zip(points, errors, strict=True)))
    return np.inf
