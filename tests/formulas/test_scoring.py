"""Scores and fitted constants, against NumPy and SciPy."""

import math

import numpy as np
import pytest
from scipy import optimize

import gpsfs
from gpsfs.gp.sexpr import read_individual, show_individual
from gpsfs.least_squares.fitter import Fitter
from tests.formulas.support import (
    ALL_FUNCTIONS,
    FORMULA,
    NO_HOLDOUT,
    NOISE,
    UNSCALED,
    A,
    B,
    root_mean_square,
    write_table,
)


def mean_absolute(errors):
    return abs(errors).mean()


@pytest.mark.parametrize(
    ("loss", "error_of", "best_constant_of", "precision"),
    [("absolute", mean_absolute, np.median, 1e-3), ("squared", root_mean_square, np.mean, 1e-9)],
    ids=["absolute", "squared"],
)
def test_scores_against_numpy(loss, error_of, best_constant_of, precision):
    y = A * B + NOISE
    keys = write_table(a=A, b=B, y=y) | ALL_FUNCTIONS | NO_HOLDOUT | {"app.loss": loss}
    tree = "(* (tanh a) b)"
    values = np.tanh(A) * B

    unscaled = gpsfs.evaluate(FORMULA, keys, UNSCALED, trees=tree)
    error = error_of(values - y)
    assert unscaled["raw"] == pytest.approx(error)
    assert unscaled["standardized"] == pytest.approx(error / error_of(y - best_constant_of(y)))

    def error_with(line):
        offset, slope = line
        return error_of(offset + slope * values - y)

    scaled = gpsfs.evaluate(FORMULA, keys, trees=tree)
    least_error = optimize.minimize(error_with, [0, 1], method="Nelder-Mead", tol=1e-12).fun
    assert scaled["raw"] == pytest.approx(least_error, rel=precision)
    assert scaled["training_r2"] == pytest.approx(1 - scaled["training_rmse"] ** 2 / y.var())


def test_a_formula_that_overflows_on_a_row_is_invalid():
    keys = write_table(a=[1, 2, 1000], y=[1, 2, 3])
    assert gpsfs.evaluate(FORMULA, keys, trees="(exp a)")["standardized"] == math.inf


@pytest.mark.parametrize("is_scaled", [False, True])
def test_fitted_constants_against_scipy(is_scaled):
    y = 2 * np.sin(1.3 * A) + 4000 * np.exp(B * 1e-3) + NOISE / 10
    keys = write_table(a=A, b=B * 1e3, y=y) | NO_HOLDOUT | {"app.linear_scaling": is_scaled}
    problem = gpsfs.load(FORMULA, keys).make_problem()

    tree = "(+ (* 1 (sin (* (+ 0.5 0.5) a))) (+ (* 0.001 b) 1))"
    folded_tree = "(+ (* 1.0 (sin (* 1.0 a))) (+ (* 0.001 b) 1.0))"
    unknowns = problem.fitting().unknowns(read_individual(problem.language, [tree]))
    assert show_individual(problem.language, unknowns.population) == [folded_tree]

    def residuals(constants):
        amplitude, frequency, slope, offset = constants
        return amplitude * np.sin(frequency * A) + slope * B + offset - y

    Fitter(problem.fitting(), unknowns).fit(500)
    our_error = problem.describe(unknowns.population).details["training_rmse"]
    their_error = root_mean_square(optimize.least_squares(residuals, [2, 1.3, 4, 4000]).fun)
    assert our_error == pytest.approx(their_error, rel=1e-6)
