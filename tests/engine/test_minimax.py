import subprocess
import sys

import numpy as np
import pytest
from scipy.optimize import linprog, minimize

from gpsfs.gp.fitting import CONTINUOUS, Fitting, Minimax, Unknowns
from gpsfs.gp.population import Population
from gpsfs.gp.sexpr import read_individual
from gpsfs.least_squares.fitter import Fitter
from tests.support import WITH_VARIABLES, language

X = np.cos(np.linspace(0, np.pi, 61))
WHOLE_NUMBERS = np.arange(-20.0, 21.0)


class Rows(Fitting):
    """A first stage that ends at once, and then the residuals and Jacobian of a function."""

    has_jacobian = True
    final_stage = 1

    def __init__(self, function, residuals, minimax):
        self.function = function
        self.residuals = residuals
        self.minimax = minimax
        self.calls = 0

    def evaluate(self, trial):
        for fit in trial.active:
            self.calls += 1
            if trial.stages[fit] != self.final_stage:
                trial.residuals[fit] = 0
                continue
            residuals, jacobian = self.function(trial.population.tree(fit, 0).constants)
            trial.residuals[fit] = residuals
            trial.jacobian[fit, :, : jacobian.shape[1]] = jacobian


def fit_all(function, starts, bounds=(-np.inf, np.inf), budget=200, grid=None, **minimax):
    chains = ["".join(f"(f {value} x " for value in x) + "x" + ")" * len(x) for x in starts]
    individuals = [read_individual(language(*WITH_VARIABLES), [chain]) for chain in chains]
    population = Population.joined(individuals)
    rows = Rows(function, len(function(np.array(starts[0]))[0]), Minimax(**minimax))
    if grid is not None:
        rows.grids = np.array([grid])
    count = len(population.genes.constants)
    lower, upper = (np.full(count, bound, float) for bound in bounds)
    grids = np.full(count, CONTINUOUS if grid is None else 0)
    used = Fitter(rows, Unknowns(population, lower, upper, grids)).fit(budget)
    assert used.sum() == rows.calls
    return [population.tree(fit, 0).constants for fit in range(len(starts))], used


def fit(function, start, *arguments, **keys):
    return fit_all(function, [start], *arguments, **keys)[0][0]


def with_slopes(function):
    """Adds the Jacobian, by complex steps."""

    def both(x):
        slopes = [function(x + 1e-30j * unit).imag * 1e30 for unit in np.eye(len(x))]
        return function(x), np.array(slopes).T

    return both


def linear(matrix, offsets):
    return lambda x: (matrix @ x + offsets, matrix)


def both_signs(matrix, wanted):
    return linear(np.vstack([matrix, -matrix]), np.concatenate([-wanted, wanted]))


@with_slopes
def rosenbrock(x):
    return np.array([1 + 100 * (x[1] - x[0] ** 2) ** 2 + (1 - x[0]) ** 2])


def test_the_best_approximation_of_a_power_leaves_chebyshevs_polynomial():
    found = fit(both_signs(np.vander(X, 6), X**6), [0.0] * 6)
    assert found == pytest.approx(np.array([0, 48, 0, -18, 0, 1]) / 32, abs=1e-6)


@pytest.mark.parametrize("unknowns", [1, 3, 12, 16, 20])
@pytest.mark.parametrize("constraints", [0, 10])
def test_linear_rows_end_on_the_linear_programs_optimum(unknowns, constraints):
    rng = np.random.default_rng(unknowns)
    matrix = rng.normal(size=(70, unknowns))
    matrix[:, -1] = matrix[:, 0]  # so that it lacks full rank
    is_objective = np.arange(70) < 70 - constraints
    offsets = np.where(is_objective, rng.normal(size=70), -0.1)
    exact = linprog(
        np.eye(unknowns + 1)[-1],
        np.column_stack([matrix, -1.0 * is_objective]),
        -offsets - 1e-4 * ~is_objective,
        bounds=[(-0.2, 0.3)] * unknowns + [(None, None)],
    )
    found = fit(linear(matrix, offsets), [0.25] * unknowns, (-0.2, 0.3), constraints=constraints)
    residuals = matrix @ found + offsets
    assert residuals[is_objective].max() == pytest.approx(exact.fun, abs=1e-6)
    assert (residuals[~is_objective] < 0).all()
    assert found.min() >= -0.2 and found.max() <= 0.3


def test_an_absorber_gets_den_hartogs_tuning():
    mass = 0.05
    g = np.linspace(0.7, 1.3, 600)

    @with_slopes
    def decibels(logarithms):
        f, damping = 10**logarithms
        friction = (2 * damping * f * g) ** 2
        spring = mass * f**2 * g**2 - (g**2 - 1) * (g**2 - f**2)
        above = friction + (g**2 - f**2) ** 2
        below = friction * (g**2 - 1 + mass * g**2) ** 2 + spring**2
        return 10 * np.log10(above / below)

    for found in fit_all(decibels, [[0.3, -0.3], [-0.4, -1.5], [0.0, 0.0]], (-2, 1))[0]:
        assert 10 ** found[0] == pytest.approx(1 / (1 + mass), rel=1e-3)
        assert 10 ** found[1] == pytest.approx(np.sqrt(3 * mass / (8 * (1 + mass))), rel=0.02)
        assert decibels(found)[0].max() == pytest.approx(10 * np.log10(1 + 2 / mass), abs=0.02)


def test_one_smooth_row_is_minimised_to_many_digits():
    assert fit(rosenbrock, [-1.2, 1.0]) == pytest.approx([1, 1], abs=1e-3)


def test_curved_constraints_end_strictly_met_at_slsqps_optimum():
    @with_slopes
    def rosen_suzuki(x):
        squares = np.array([[1, 1, 2, 1], [1, 1, 1, 1], [1, 2, 1, 2], [2, 1, 1, 0]])
        slopes = np.array([[-5, -5, -21, 7], [1, -1, 1, -1], [-1, 0, 0, -1], [2, -1, 0, -1]])
        return squares @ x**2 + slopes @ x - [0, 8, 10, 5]

    limits = {"type": "ineq", "fun": lambda x: -rosen_suzuki(x)[0][1:]}
    exact = minimize(lambda x: rosen_suzuki(x)[0][0], np.zeros(4), constraints=limits, tol=1e-9)
    found = fit(rosen_suzuki, [3.0] * 4, constraints=3)
    assert found == pytest.approx(exact.x, abs=1e-3)
    assert rosen_suzuki(found)[0][1:].max() < 0


def test_constraints_alone_are_met():
    rows = linear(np.array([[0.0], [1.0], [-1.0]]), np.array([-np.inf, -3, 2]))
    assert 2 < fit(rows, [9.0], constraints=2)[0] < 3


def with_free_level(matrix, wanted):
    def rows(x):
        errors = matrix @ x - wanted
        errors -= (errors.max() + errors.min()) / 2
        jacobian = np.column_stack([matrix, np.ones(len(matrix))])
        return np.concatenate([errors, -errors]), np.vstack([jacobian, -jacobian])

    return rows


def test_a_level_takes_part_in_the_step():
    found = fit(with_free_level(np.vander(X, 6)[:, :-1], X**6), [0.0] * 5, levels=1)
    assert found == pytest.approx(np.array([0, 48, 0, -18, 0]) / 32, abs=1e-6)


def test_a_level_has_room_after_a_whole_block_of_constants():
    matrix = np.random.default_rng(0).normal(size=(50, 16))
    found = fit(with_free_level(matrix, matrix.sum(axis=1) + 5), [0.0] * 16, levels=1)
    assert found == pytest.approx(np.ones(16), abs=1e-6)


def test_absent_rows_are_ignored_whatever_their_slopes():
    def rows(x):
        absent = x[0] < 2
        residuals = [-np.inf, (x[0] - 1) ** 2, -np.inf if absent else 10 * x[0]]
        return residuals, np.array([[np.nan], [2 * (x[0] - 1)], [np.nan if absent else 10]])

    assert fit(rows, [4.0]) == pytest.approx([1], abs=1e-4)


def test_a_fit_backs_off_from_nan_and_ends_if_it_starts_there():
    def rows(x):
        return [np.nan if x[0] > 1 else -x[0]], np.array([[-1.0]])

    (inside, outside), used = fit_all(rows, [[0.0], [2.0]])
    assert 0.99 < inside[0] <= 1
    assert outside.tolist() == [2.0]
    assert used[1] == 2


def test_a_fit_keeps_to_its_budget_and_one_without_constants_is_left_alone():
    (found, _), used = fit_all(rosenbrock, [[-1.2, 1.0], []], budget=10)
    assert used.tolist() == [10, 0]
    assert rosenbrock(found)[0] < rosenbrock(np.array([-1.2, 1.0]))[0]


def test_fits_of_a_batch_do_not_affect_each_other():
    def rows(x):
        return both_signs(np.vander(X, len(x)), np.exp(X))(x)

    starts = [[0.0] * 7, [1.0] * 2, [0.5] * 4]
    for start, found in zip(starts, fit_all(rows, starts)[0], strict=True):
        assert found.tolist() == fit(rows, start).tolist()


def test_rounding_lets_the_other_constants_make_up_for_each_one():
    rows = both_signs(np.array([[10, 1], [0, 0.001]]), np.array([27, 0.003]))
    assert fit(rows, [0.0, 0.0], (-20, 20), grid=WHOLE_NUMBERS).tolist() == [2, 7]


@pytest.mark.parametrize("levels", [0, 1])
def test_no_neighbour_on_the_grid_is_better(levels):
    rng = np.random.default_rng(0)
    moves = [np.array([a, b]) for a in (-1, 0, 1) for b in (-1, 0, 1)]
    for goal in rng.uniform(-3, 3, (10, 2)):
        matrix = rng.normal(size=(5, 1)) + 0.3 * rng.normal(size=(5, 2)) + 3 * levels
        rows = (with_free_level if levels else both_signs)(matrix, matrix @ goal)
        found = fit(rows, [0.0, 0.0], (-20, 20), grid=WHOLE_NUMBERS, levels=levels)
        assert found == pytest.approx(found.round())
        assert rows(found)[0].max() == min(rows(found + move)[0].max() for move in moves)


@pytest.mark.parametrize(("hopeless", "expected"), [(0.5, 2.3), (1.5, 2.0)])
def test_a_hopeless_fit_is_not_rounded(hopeless, expected):
    rows = linear(np.array([[9.0], [-9.0]]), 1 + 9 * np.array([-2.3, 2.3]))
    found = fit(rows, [0.0], (-20, 20), grid=WHOLE_NUMBERS, hopeless=hopeless)
    assert found == pytest.approx([expected])


def test_a_fit_that_is_rounded_into_nan_steps_out_along_the_grid():
    def rows(x):
        return [np.nan if x[0] > 2.9 else (x[0] - 2.7) ** 2], np.array([[2 * (x[0] - 2.7)]])

    assert fit(rows, [0.0], (-20, 20), grid=WHOLE_NUMBERS).tolist() == [2]


def test_other_runs_do_not_import_the_minimax_kernels():
    code = (
        "import sys, gpsfs.least_squares.fitter;"
        "assert not [name for name in sys.modules if '.minimax' in name]"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
