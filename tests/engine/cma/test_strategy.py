"""CMA-ES itself, held against the `cmaes` package."""

import numpy as np
import pytest
from cmaes import CMA
from scipy import stats

from gpsfs.engine.tuning.cma.strategy import Draws, Strategies
from gpsfs.gp.randomness import new_generator
from scripts.benchmarks import standard_functions as standard
from scripts.benchmarks.standard_functions import FIRST_STEP, SAMPLES, draw_all, learn_all


def iterate(strategies, function, rng):
    draws = Draws.empty(strategies)
    points = np.empty(draws.z.shape[1:])
    draw_all(strategies, draws, rng, points)
    errors = function(points)
    learn_all(strategies, draws, errors)
    return points, errors


def symmetric(upper):
    return np.triu(upper) + np.triu(upper, 1).T


@pytest.mark.parametrize("unknowns", [2, 7, 30])
def test_the_first_iteration_is_the_packages(unknowns):
    """Later ones differ by a rotation of the step size's path, since we use a Cholesky factor."""
    function, start = standard.rotated(standard.rosenbrock, unknowns, seed=unknowns)
    ours = standard.one_strategy(start)
    theirs = CMA(start.copy(), FIRST_STEP, population_size=SAMPLES)
    theirs.tell(list(zip(*iterate(ours, function, new_generator()), strict=True)))

    sigma = ours.states["sigma"][0]
    assert ours.vectors["mean"][0] == pytest.approx(theirs.mean, rel=1e-9)
    assert sigma * FIRST_STEP == pytest.approx(theirs._sigma, rel=1e-9)
    assert symmetric(ours.covariances[0]) / FIRST_STEP**2 == pytest.approx(theirs._C, abs=1e-7)


@pytest.mark.parametrize("function", standard.FUNCTIONS)
def test_it_takes_as_many_evaluations_as_the_package(function):
    ours, theirs = [], []
    for seed in range(7):
        turned, start = standard.rotated(function, 8, seed)
        ours.append(standard.our_evaluations(turned, standard.one_strategy(start), seed))
        theirs.append(standard.packages_evaluations(turned, start, seed))
    assert 0.8 < np.median(ours) / np.median(theirs) < 1.2


def test_the_factor_is_that_of_the_covariance_and_samples_follow_it():
    function, start = standard.rotated(standard.ellipsoid, 4, seed=1)
    strategies, rng = standard.one_strategy(start), new_generator()
    for _ in range(30):
        iterate(strategies, function, rng)
    factor = np.linalg.cholesky(symmetric(strategies.covariances[0]))
    assert strategies.factors[0] == pytest.approx(factor.T, rel=1e-6, abs=1e-12)

    points = np.empty((400, SAMPLES, 4))
    for block in points:
        draw_all(strategies, Draws.empty(strategies), rng, block)
    moves = (points.reshape(-1, 4) - strategies.vectors["mean"][0]) / strategies.states["sigma"][0]
    whitened = np.linalg.solve(factor, moves.T)
    assert np.cov(whitened) == pytest.approx(np.eye(4), abs=0.06)
    assert stats.kstest(whitened.ravel(), "norm").pvalue > 0.01


@pytest.mark.parametrize(
    ("lower", "upper", "best"),
    [(-0.1, 0.2, [-0.1, 0.1, 0.2]), (0, np.inf, [0, 0.1, 3]), (-np.inf, 0, [-3, 0, 0]), (0, 0, [0, 0, 0])],
)  # fmt: skip
def test_samples_keep_the_bounds_and_find_a_minimum_on_them(lower, upper, best):
    strategies, rng = standard.one_strategy(np.zeros(3), lower, upper), new_generator()
    for _ in range(120):
        points, errors = iterate(strategies, lambda x: standard.sphere(x - [-3, 0.1, 3]), rng)
        assert lower <= points.min() <= points.max() <= upper
    assert points[errors.argmin()] == pytest.approx(best, abs=1e-4)


def test_only_the_order_of_the_errors_counts():
    means = []
    for scale in (lambda errors: errors, lambda errors: np.log1p(errors) * 1e9 + 5):
        strategies, rng = standard.one_strategy(np.ones(5)), new_generator()
        for _ in range(20):
            iterate(strategies, lambda x, scale=scale: scale(standard.discus(x)), rng)
        means.append(strategies.vectors["mean"].tolist())
    assert means[0] == means[1]


def test_a_strategy_goes_on_alike_beside_a_wider_one():
    alone, rng = standard.one_strategy(np.ones(3)), new_generator()
    iterate(alone, standard.discus, rng)
    widened = Strategies.joined([alone, standard.one_strategy(np.ones(9))])
    points, _ = iterate(alone, standard.discus, rng.copy())
    same_points, _ = iterate(widened, lambda x: standard.discus(x[:, :3]), rng.copy())
    assert same_points[:, :3].tolist() == points.tolist()

    narrowed = Strategies.joined([widened.take(np.array([0]))])
    assert [array.tobytes() for array in narrowed] == [array.tobytes() for array in alone]
