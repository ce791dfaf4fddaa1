"""Solved, and hits, mean that each target is met by itself."""

import json
from itertools import product

import numpy as np
import pytest

import gpsfs
from gpsfs.circuits.misses import Goal, outcomes
from gpsfs.circuits.targets import parse_targets
from gpsfs.gp.fitting import Trial
from gpsfs.gp.problem import Scores
from gpsfs.jit.lanes import aligned
from tests.circuits.test_design import QUICK, SUSPENSION, TUNED, graphs, random_circuits
from tests.oracles.circuits import characteristic, hits_and_solved, most_hits, roots
from tests.oracles.random_graphs import build
from tests.support import EIG10, write


def design_with(*values):
    """A branch for each eigenvalue, or pair, across an ideal source."""
    branches = []
    for value in map(complex, values):
        if value.imag:
            branches.append(("1", ("I", 1.0), ("R", -2 * value.real), ("C", abs(value) ** -2)))
        elif value:
            branches.append(("1", ("I", 1.0), ("R", -value.real)))
        else:
            branches.append(("I", 1.0))
    return write("design.json", json.dumps(build("Se", ("0", *branches)).document()))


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
        wanted, order = rng.integers(1, 25), rng.integers(0, 25)
        targets = -rng.uniform(1, 2, wanted) + 1j * rng.uniform(1, 2, wanted)
        values = -rng.uniform(1, 2, order) + 1j * rng.uniform(1, 2, order)
        tolerance = rng.uniform(0.02, 0.3)
        found = outcomes(Goal.of(tuple(targets.tolist()), tolerance), values)
        assert sum(each.is_met for each in found) == most_hits(values, targets, tolerance)


@pytest.mark.parametrize("is_tuned", [False, True])
def test_the_searchs_hits_agree_with_the_oracle(is_tuned):
    keys = {"app.targets": "-0.5+-1j, -1", "app.tolerance": "70%"}
    problem, population = random_circuits(TUNED, keys)
    problem = problem.for_tuning() if is_tuned else problem
    scores = Scores.empty(len(population.spans))
    problem.evaluator()(population, np.arange(len(population.spans)), scores)
    assert len(set(scores.hits)) > 2
    for graph, error, hits in zip(graphs(problem, population), *scores[:2], strict=True):
        design = graph.document()
        if characteristic(design).degree() <= 9:
            exact = hits_and_solved(design, problem.settings.targets, 0.7)
            assert (hits, problem.solved(error, hits)) == exact


@pytest.mark.parametrize(
    ("keys", "tolerance"),
    [
        ({"app.targets": "-0.1+-1j, -50+-500j", "app.series": "E24"}, 0.01),
        ({"app.targets": "-2, -2, -1+-3j", "app.series": "E48"}, 0.01),
        ({"app.targets": "-1e-9+-1j"}, 1e-4),  # rounding leaves 1e-13 of the magnitude
        ({"app.series": "E24", "app.tolerance": "5%"}, 0.05),
    ],
)
def test_tuned_runs_meet_each_target_and_so_does_only_the_end_of_the_front(keys, tolerance):
    result = gpsfs.run(TUNED, QUICK, keys)
    targets = gpsfs.load(TUNED, keys).app.targets
    design = json.loads((result.folder / "design.json").read_text())
    assert (result.best.hits, design["hits"], result.solved) == (len(targets), len(targets), True)
    assert hits_and_solved(design, targets, tolerance) == (len(targets), True)
    sizes = np.loadtxt(result.folder / "front.csv", delimiter=",", skiprows=1, usecols=0)
    smaller = json.loads(gpsfs.export(result.folder, "design", size=int(sizes[-2])))
    assert not hits_and_solved(smaller, targets, tolerance)[1]


def test_the_yield_counts_copies_that_meet_the_slow_target_too():
    # Each eigenvalue is -R / I, and moves by at most 2%: only the fast one stays met.
    keys = {"app.targets": "-1.05, -1000", "app.tolerance": "2.5%"}
    scored = gpsfs.evaluate(
        TUNED, keys, design=design_with(-1, -1000), part_tolerance="1%", samples=50
    )
    assert scored["yield"] == 0


def test_no_passive_suspension_comes_within_one_and_a_half_percent():
    """With a strut of admittance N / D, the tyre's stiffness k and the masses 40 and 300,

        p(s) = 300 s (40 s^2 + k) D(s) + (340 s^2 + k) N(s).

    Where the second term vanishes, at s = jw, the imaginary part of p is a positive multiple of
    D(0), since D is at most linear for the order 4. That can't be negative in a passive strut.
    """
    omega = np.sqrt(1 / 5e-6 / 340)
    body, wheel = (target for target in gpsfs.load(SUSPENSION).app.targets if target.imag > 0)
    for a, b, c, d in product(np.linspace(0.985, 1.015, 5), repeat=4):
        upper = [complex(a * body.real, b * body.imag), complex(c * wheel.real, d * wheel.imag)]
        assert np.polyval(np.poly([*upper, *np.conj(upper)]), 1j * omega).imag < 0


@pytest.mark.parametrize("targets", ["-1+-2j, -3", "-1, -2, 0", "-1+-1j, -2+-5j"])
def test_the_final_residuals_are_the_misses_and_have_their_derivatives(targets):
    keys = {"app.targets": targets, "app.tolerance": "1e9%", "app.elements": "R C I TF GY"}
    problem, population = random_circuits(TUNED, keys)
    fitting = problem.fitting()
    tidy = fitting.unknowns(population).population
    constants = tidy.genes.constants
    rng = np.random.default_rng(0)
    constants[:] = rng.uniform(-0.5, 0.5, len(constants))
    count = len(tidy.spans)

    def evaluate():
        arrays = np.zeros((count, fitting.residuals)), aligned(count, fitting.residuals, 128)
        stages = np.full(count, fitting.final_stage)
        fitting.evaluate(Trial(tidy, np.arange(count), stages, *arrays))
        return arrays

    residuals, jacobian = evaluate()
    fits = np.flatnonzero(np.isfinite(residuals[:, 0]))
    assert len(fits) > 3
    orders = [len(roots(characteristic(each.document()))) for each in graphs(problem, tidy)]
    assert fits.tolist() == np.flatnonzero(np.equal(orders, len(parse_targets(targets)))).tolist()
    direction = 1e-7 * rng.normal(size=len(constants))
    constants += direction
    changes = evaluate()[0] - residuals
    for fit in fits:
        span = tidy.spans[fit, 0]
        own = direction[span["first_constant"] :][: span["constants"]]
        assert changes[fit] == pytest.approx(jacobian[fit, :, : len(own)] @ own, rel=0.01, abs=1e-9)
