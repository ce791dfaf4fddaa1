from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import least_squares

import gpsfs
from gpsfs.engine.tuning.least_squares.fit_counts import FIT_COUNT, fits_of, with_one_more_fit
from gpsfs.gp.fitting import CONTINUOUS, Fitting, Unknowns
from gpsfs.gp.population import Population
from gpsfs.gp.sexpr import read_individual
from gpsfs.least_squares.fitter import Fitter
from tests.support import ROOT, WITH_VARIABLES, Toy, cli, language, refusal, search

TUNED = ROOT / "params" / "eig10-tuned.yaml"
T = np.linspace(0, 2, 15)
MIXING = np.random.default_rng(0).normal(size=(40, 21))


class Curve(Fitting):
    """Residuals from a Python function of an individual's constants; it counts its calls."""

    def __init__(self, function, residuals):
        self.function, self.residuals, self.calls = function, residuals, 0

    def evaluate(self, trial):
        for fit in trial.active:
            self.calls += 1
            trial.residuals[fit] = self.function(trial.population.tree(fit, 0).constants)


def fit(function, start, lower, upper, budget=3000, grid=None):
    chain = "".join(f"(f {value} x " for value in start) + "x" + ")" * len(start)
    population = Population.joined([read_individual(language(*WITH_VARIABLES), [chain])])
    curve, count = Curve(function, len(function(np.array(start)))), len(start)
    curve.grids = np.array([grid]) if grid else curve.grids
    curve.patience = budget
    kinds = np.full(count, 0 if grid else CONTINUOUS)
    used = Fitter(
        curve,
        Unknowns(population, np.full(count, lower), np.full(count, upper), kinds),
    ).fit(budget)
    assert used.tolist() == [curve.calls]
    return population.genes.constants, curve.calls


def rosenbrock(x):
    return np.array([10 * (x[1] - x[0] ** 2), 1 - x[0]])


@pytest.mark.parametrize(
    ("function", "start", "lower", "upper"),
    [
        (rosenbrock, [-1.2, 1.0], -np.inf, np.inf),
        (rosenbrock, [-1.2, 0.3], -2.0, 0.5),
        (lambda x: x[0] * np.exp(x[1] * T) + x[2] - 1 / (1 + T), [1.0, -0.5, 0.0], -np.inf, np.inf),
        (lambda x: MIXING @ np.sinh(x) - np.arange(40) / 9, [0.0] * 21, -0.3, 0.4),
    ],
)
def test_the_fit_finds_scipys_minimum(function, start, lower, upper):
    exact = least_squares(
        function, start, bounds=(lower, upper), xtol=1e-14, ftol=1e-14, gtol=1e-14
    )
    assert fit(function, start, lower, upper)[0] == pytest.approx(exact.x, abs=1e-5)


def test_a_fit_keeps_to_its_budget_and_never_ends_worse_than_it_began():
    found, calls = fit(rosenbrock, [-1.2, 1.0], -9.0, 9.0, budget=10)
    assert calls == 9
    assert sum(rosenbrock(found) ** 2) <= sum(rosenbrock([-1.2, 1.0]) ** 2)
    assert fit(lambda x: x * np.nan, [2.0], -9.0, 9.0)[0].tolist() == [2.0]


def test_rounding_lets_the_other_constants_make_up_for_each_one():
    grid = [float(value) for value in range(-20, 21)]
    found, _ = fit(
        lambda x: np.array([10 * x[0] + x[1] - 27, 0.001 * (x[1] - 3)]),
        [0.0, 0.0],
        -20.0,
        20.0,
        grid=grid,
    )
    assert found.tolist() == [2, 7]  # each rounded alone would give 2 and 3


def test_the_search_steps_on_from_the_rounded_values():
    matrix, grid = np.array([[10, 9.0], [0, 1]]), [float(value) for value in range(-20, 21)]
    rng, pairs = np.random.default_rng(0), np.array([(a, b) for a in grid for b in grid])
    for goal in rng.uniform(-3, 3, (20, 2)):
        found, _ = fit(lambda x, goal=goal: matrix @ (x - goal), [0.0, 0.0], -20.0, 20.0, grid=grid)
        near = pairs[abs(pairs - found).max(axis=1) <= 1]
        assert found == pytest.approx(near[(((near - goal) @ matrix.T) ** 2).sum(axis=1).argmin()])


def test_the_memory_counts_fits_and_forgets_the_oldest():
    memory = np.empty(0, FIT_COUNT)
    for generation, labels in enumerate([[5, -3, 5], [9, 5], [7], [1]]):
        memory = with_one_more_fit(memory, np.array(labels), generation, most=4)
    assert fits_of(memory, np.array([-3, 1, 5, 7, 9, 100])).tolist() == [0, 1, 2, 1, 1, 0]


class Fittable(Toy):
    def __init__(self):
        super().__init__(
            language(*WITH_VARIABLES, parameters="+c"), lambda trees: 1 + 1 / len(trees[0])
        )
        self.curve = Curve(lambda constants: [constants.sum() - 5], 1)

    def fitting(self):
        return self.curve


def test_every_evaluation_is_counted():
    problem = Fittable()
    *_, last = search(problem, 3, pop_size=20, tune={"enabled": True}, multiple={"subpops": 2})
    assert problem.curve.calls > 0
    assert last.statistics.evaluations[0] == problem.calls + problem.curve.calls


@pytest.mark.parametrize(
    ("labels", "refits", "fits"),
    [("canonical", 0, [1]), ("canonical", 1, [3]), ("lineage", 0, [1] * 4)],
)
def test_a_structure_is_fitted_again_only_on_purpose(labels, refits, fits):
    given = ["(f 0.1 x x)", "(f (+ 0.2 0.3) x x)", "(f 0.4 x x)", "(f 0.5 x x)"]
    keys = {
        "init": {"individuals": given},
        "breed": [{"operator": "reproduction", "rate": 1}],
        "sfs": {"labels": labels},
    }
    *_, last = search(
        Fittable(),
        6,
        pop_size=4,
        tune={"enabled": True, "refits": refits, "fits_per_structure": 3},
        **keys,
    )
    assert last.improver_state["memory"]["fits"].tolist() == fits


def test_a_formulas_constants_are_fitted():
    start = "(* X (+ 0.3 (* X (+ -0.2 (* X (+ 0.5 (* X 0.1)))))))"
    keys = {"pop_size": 1, "max_generations": 0, "tune.enabled": True, "init.individuals": start}
    assert gpsfs.run(ROOT / "params" / "regression.yaml", keys).best.standardized < 1e-9


def test_a_problem_without_residuals_is_refused():
    keys = {"tune.enabled": True, "tune.method": "least_squares"}
    assert "no residuals" in refusal(ROOT / "params" / "ant.yaml", keys)


def test_a_tuned_run_repeats_with_any_workers_and_across_a_resume():
    keys = {
        "popsize": 60,
        "multiple.subpops": 2,
        "migration.topology": "ring",
        "tune.memory": 100,
        "tune.patience": 2,
        "app.series": "E96",
    }
    gpsfs.run(TUNED, keys, {"max_generations": 24}, out="straight", workers=3)
    gpsfs.run(TUNED, keys, {"max_generations": 10}, out="resumed", workers=1)
    gpsfs.resume("resumed", {"max_generations": 24}, workers=2)
    for name in ("stats.csv", "front.csv", "design.json"):
        assert Path("straight", name).read_bytes() == Path("resumed", name).read_bytes()


def test_a_solved_run_goes_on_shrinking_for_the_stated_evaluations_and_keeps_its_front():
    keys = {"app.targets": "-1+-3j, -2+-1j, -5"}
    first, later = (
        gpsfs.run(TUNED, keys, {"tune.shrink_evaluations": more}, out=str(more))
        for more in (0, 100_000)
    )
    assert (first.stop_reason, later.stop_reason) == ("solved", "solved")
    before_last, last = later.statistics()["evaluations"][-2:]
    assert before_last < first.evaluations + 100_000 <= last
    sizes, errors, solved = np.loadtxt(
        "100000/front.csv", delimiter=",", skiprows=1, usecols=(0, 1, 3)
    ).T
    assert (
        (np.diff(sizes) > 0).all()
        and (np.diff(errors) < 0).all()
        and solved.nonzero()[0].tolist() == [len(sizes) - 1]
    )
    assert 5 <= sizes[-1] == later.details["parts"] <= min(first.details["parts"], 6)
    smaller = gpsfs.evaluate(
        TUNED, keys, trees=gpsfs.export("100000", "sexpr", size=int(sizes[-2]))
    )
    assert (smaller["parts"], smaller["standardized"]) == (sizes[-2], errors[-2])
    assert "its sizes are" in cli("export", "100000", "--size", 99).stderr
