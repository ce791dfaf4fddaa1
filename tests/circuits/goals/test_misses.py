"""Solved, and hits, mean that each target is met by itself."""

import numpy as np
import pytest

import gpsfs
from gpsfs.circuits.goals.misses import EigenvalueGoal, target_outcomes
from gpsfs.gp.problem import Scores
from tests.circuits.helpers import TUNED, design_with, grown_graphs, random_circuits
from tests.oracles.circuits import characteristic, hits_and_solved, most_hits
from tests.support import EIG10


@pytest.mark.parametrize("file", [EIG10, TUNED])
@pytest.mark.parametrize(
    ("targets", "tolerance", "values", "hits", "solved"),
    [
        ("-0.1+-1j, -50+-500j", "1%", [-0.062 + 0.81j, -50 + 500j], 2, False),
        ("-0.1+-1j, -50+-500j", "1%", [-0.1009 + 0.991j, -49.6 + 504j], 4, True),
        ("-0.1+-1j", "1%", [-0.102 + 1j], 0, False),
        ("-4+-0.4j", "1%", [-4 + 0.41j], 0, False),
        ("-1e-3+-1e-2j, -1e8", 1e-9, [-1e-3, -2e-3, -1e8], 1, False),
        ("-1, -2", "1%", [-1, -2, -1e9], 2, False),
        ("-1, -2", "1%", [-1], 1, False),
        ("-1, -2", "500%", [-1], 1, False),
        ("-1, -1", "1%", [-1, -3], 1, False),
        ("-1, -1", "1%", [-1 + 0.009j], 2, True),
        ("+-1j", "1%", [-0.009 + 1j], 2, True),
        ("0, -1", "1%", [0, -1], 2, True),
        ("0, -1", "1%", [-1e-12, -1], 1, False),
        ("-1+-2j", 0, [-1 + 2j], 2, True),
        ("-1+-1e-9j", 1e-9, [-1, -1], 2, True),
        ("-1e-20+-1j", 1e-9, [-1e-14 + 1j], 0, False),
        (", ".join(["-1"] * 12), 1e-9, [-1] * 11, 11, False),
        (", ".join(["-1"] * 30), 1e-9, [-1] * 29 + [-1.06], 29, False),
        # The pairing of least distance would give the lightly damped target the other eigenvalue.
        ("-1+-100j, -1.15+-104j", "10%", [-1.2 + 100j, -1 + 104j], 4, True),
    ],
)
def test_designs_with_known_eigenvalues(file, targets, tolerance, values, hits, solved):
    keys = {"app.targets": targets, "app.tolerance": tolerance}
    scored = gpsfs.evaluate(file, keys, design=design_with(*values))
    assert (scored["hits"], scored["solved"]) == (hits, solved)
    assert sum(target["met"] for target in scored["targets"]) == hits


def test_as_many_targets_are_met_as_any_pairing_allows():
    rng = np.random.default_rng(0)
    for _ in range(300):
        wanted = rng.integers(1, 25)
        order = rng.integers(0, 25)
        targets = -rng.uniform(1, 2, wanted) + 1j * rng.uniform(1, 2, wanted)
        values = -rng.uniform(1, 2, order) + 1j * rng.uniform(1, 2, order)
        tolerance = rng.uniform(0.02, 0.3)
        found = target_outcomes(EigenvalueGoal.of(tuple(targets.tolist()), tolerance), values)
        assert sum(each.is_met for each in found) == most_hits(values, targets, tolerance)


@pytest.mark.parametrize("is_tuned", [False, True])
def test_the_searchs_hits_agree_with_the_oracle(is_tuned):
    keys = {"app.targets": "-0.5+-1j, -1", "app.tolerance": "70%"}
    problem, population = random_circuits(TUNED, keys)
    if is_tuned:
        problem = problem.for_tuning()
    scores = Scores.empty(len(population.spans))
    problem.evaluator()(population, np.arange(len(population.spans)), scores)
    assert len(set(scores.hits)) > 2
    for graph, error, hits in zip(
        grown_graphs(problem, population), scores.standardized, scores.hits, strict=True
    ):
        design = graph.document()
        if characteristic(design).degree() <= 9:
            exact = hits_and_solved(design, problem.settings.targets, 0.7)
            assert (hits, problem.solved(error, hits)) == exact
