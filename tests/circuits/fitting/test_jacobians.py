"""Each kind of residual changes as its Jacobian says."""

import numpy as np
import pytest

import gpsfs
from gpsfs.circuits.goals.targets import parse_targets
from gpsfs.gp.fitting import Trial
from gpsfs.jit.lanes import aligned_zeros
from tests.circuits.helpers import (
    ALL_KINDS,
    GEARED,
    LOWPASS,
    QUICK,
    TUNED,
    grown_graphs,
    random_circuits,
    saved_design,
)
from tests.oracles.circuits import characteristic, response, roots


def evaluate_fits(fitting, population, stages):
    """The residuals and Jacobians of all individuals, each in its stage."""
    count = len(population.spans)
    residuals = np.zeros((count, fitting.residuals))
    jacobians = aligned_zeros(count, fitting.residuals, 128)
    fitting.evaluate(Trial(population, np.arange(count), stages, residuals, jacobians))
    return residuals, jacobians


def predicted_change(jacobian, span, step):
    """How one individual's residuals should change when all constants move by `step`."""
    start = span["first_constant"]
    own_step = step[start : start + span["constants"]]
    return jacobian[:, : len(own_step)] @ own_step


@pytest.mark.parametrize(
    "sources",
    [(TUNED, ALL_KINDS), (LOWPASS,), (LOWPASS, {"app.embryo": GEARED})],
)
def test_the_jacobian_agrees_with_differences(sources):
    problem, population = random_circuits(*sources)
    fitting = problem.fitting()
    assert fitting.has_jacobian
    tidy, lower, upper, _ = fitting.unknowns(population)
    constants = tidy.genes.constants
    constants[:] = np.clip(constants, lower + 0.1, upper - 0.1)
    stages = np.arange(len(tidy.spans)) % fitting.stages
    residuals, jacobians = evaluate_fits(fitting, tidy, stages)

    step = 1e-7 * np.random.default_rng(0).normal(size=len(constants))
    constants += step
    moved, _ = evaluate_fits(fitting, tidy, stages)

    checked = 0
    for fit, span in enumerate(tidy.spans[:, 0]):
        if np.isfinite(residuals[fit, 0]) and abs(residuals[fit]).max() < 400:
            predicted = predicted_change(jacobians[fit], span, step)
            assert moved[fit] - residuals[fit] == pytest.approx(predicted, rel=0.02, abs=2e-10)
            checked += 1
    assert checked > 30


@pytest.mark.parametrize("embryo", [{}, {"app.embryo": GEARED}])
def test_a_filter_with_added_two_ports_is_scored_rightly_and_fitted_by_differences(embryo):
    """Its trees have more values than its lowered circuits have parts."""
    problem, _ = random_circuits(LOWPASS, embryo, ALL_KINDS)
    assert not problem.fitting().has_jacobian

    keys = {"popsize": 30, "max_generations": 1, "app.bands": [{"from": 1, "to": 2, "max_db": -20}]}
    result = gpsfs.run(LOWPASS, embryo, ALL_KINDS, QUICK, keys)
    assert result.solved
    assert abs(response(saved_design(result), np.linspace(1, 2, 50))).max() <= 0.1


@pytest.mark.parametrize("targets", ["-1+-2j, -3", "-1, -2, 0", "-1+-1j, -2+-5j"])
def test_the_final_residuals_are_the_misses_and_have_their_derivatives(targets):
    keys = {"app.targets": targets, "app.tolerance": "1e9%"}
    problem, population = random_circuits(TUNED, ALL_KINDS, keys)
    fitting = problem.fitting()
    tidy = fitting.unknowns(population).population
    constants = tidy.genes.constants
    rng = np.random.default_rng(0)
    constants[:] = rng.uniform(-0.5, 0.5, len(constants))
    stages = np.full(len(tidy.spans), fitting.final_stage)
    residuals, jacobians = evaluate_fits(fitting, tidy, stages)

    # Just the graphs of the targets' order are fitted.
    fits = np.flatnonzero(np.isfinite(residuals[:, 0]))
    assert len(fits) > 3
    orders = [len(roots(characteristic(each.document()))) for each in grown_graphs(problem, tidy)]
    has_right_order = np.equal(orders, len(parse_targets(targets)))
    assert fits.tolist() == np.flatnonzero(has_right_order).tolist()

    step = 1e-7 * rng.normal(size=len(constants))
    constants += step
    moved, _ = evaluate_fits(fitting, tidy, stages)
    for fit in fits:
        predicted = predicted_change(jacobians[fit], tidy.spans[fit, 0], step)
        assert moved[fit] - residuals[fit] == pytest.approx(predicted, rel=0.01, abs=1e-9)
