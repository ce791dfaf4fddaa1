"""Lexicase and the double tournament, against chances worked out from their definitions."""

from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

import gpsfs
from gpsfs.engine.evolution import Evolution
from gpsfs.gp.randomness import Stream
from gpsfs.gp.selection.base import SelectionPool
from gpsfs.gp.selection.table import SELECTIONS
from tests.support import EIG10, ROOT, refusal, write

DRAWS = 40_000


def frequencies(method, fitness, **pool_fields):
    """How often each individual is chosen."""
    pool = SelectionPool.of(np.array(fitness, float), 1)._replace(**pool_fields)
    chosen = SELECTIONS.choose(method).select(pool, np.zeros(DRAWS, np.int64), Stream(1, 1))
    return np.bincount(chosen, minlength=len(fitness)) / DRAWS


def lexicase_chances(errors, epsilons):
    """Each individual's chance, from every order of the cases."""
    individuals, cases = errors.shape
    orders = list(permutations(range(cases)))
    chances = np.zeros(individuals)
    for order in orders:
        survivors = np.arange(individuals)
        for case in order:
            case_errors = errors[survivors, case]
            survivors = survivors[case_errors <= case_errors.min() + epsilons[case]]
        chances[survivors] += 1 / len(survivors) / len(orders)
    return chances


@pytest.mark.parametrize("method", ["lexicase", "epsilon_lexicase"])
@pytest.mark.parametrize("seed", range(4))
def test_lexicase_against_every_order_of_the_cases(method, seed):
    rows = np.random.default_rng(seed).integers(0, 4, (7, 4)).astype(float)
    errors = np.vstack([rows, rows[0], rows[0]])  # three individuals have the same errors
    epsilons = np.zeros(4)
    if method == "epsilon_lexicase":
        epsilons = np.median(abs(errors - np.median(errors, axis=0)), axis=0)

    # One more is invalid, and is never chosen, however good it is on the other cases.
    fitness = [*errors.sum(axis=1), np.inf]
    found = frequencies(method, fitness, errors=np.vstack([errors, [0, 0, 0, np.nan]]))
    assert found == pytest.approx([*lexicase_chances(errors, epsilons), 0], abs=0.01)


def test_lexicase_among_the_invalid_alone():
    errors = np.array([[np.nan], [np.inf]])
    found = frequencies("epsilon_lexicase", [np.inf, np.inf], errors=errors)
    assert found == pytest.approx([0.5, 0.5], abs=0.01)


@pytest.mark.parametrize(
    ("options", "fitness", "chance"),
    [
        ("size=2", [0, 1], 9 / 16 + 6 / 16 * 0.3),
        ("size=2, fitness_first=off", [0, 1], 1 - 0.6**2),
        ("size=1, parsimony=2", [0, np.inf], 0.75),
    ],
)
def test_the_double_tournament(options, fitness, chance):
    """The fitter of two is the larger. It wins a tournament of 2 with the chance 3/4, and a contest
    of size between two at random with 1/4 + 1/2 * 0.3."""
    found = frequencies(f"double_tournament, {options}", fitness, sizes=np.array([9, 3]))
    assert found[0] == pytest.approx(chance, abs=0.01)


def selecting(method):
    return {
        "breed": [{"operator": f"crossover, select=({method})", "rate": 1}],
        "popsize": 120,
        "stop_on_solution": False,
    }


def test_the_double_tournament_holds_back_bloat():
    def median_size(method):
        runs = gpsfs.run_seeds(
            ROOT / "params/ant.yaml", selecting(method), seeds="1-5", out=method[:3], workers=1
        )
        return np.median([run.statistics()["mean_nodes"][-1] for run in runs])

    assert median_size("double_tournament, parsimony=1.6") < median_size("tournament, size=7") / 2


@pytest.mark.parametrize("name", ["regression", "multiplexer", "twobox"])
def test_errors_sum_to_the_fitness_and_survive_exchanges_and_resumes(name):
    islands = {
        "multiple.subpops": 3,
        "multiple.exch_gen": 2,
        "exch": [
            {
                "from": 1,
                "to": 2,
                "count": 3,
                "fromselect": "lexicase",
                "toselect": "double_tournament",
            }
        ],
    }
    sources = ROOT / "params" / f"{name}.yaml", selecting("epsilon_lexicase"), islands
    config = gpsfs.load(*sources)
    with Evolution(config.settings, config.make_problem()) as evolution:
        generation = evolution.first()
        for _ in range(4):
            generation = evolution.after(generation)
    standardized, _, errors, _ = generation.cohort.scores
    is_moderate = standardized < 1e15
    assert errors.sum(axis=1)[is_moderate] == pytest.approx(standardized[is_moderate])

    gpsfs.run(*sources, {"max_generations": 8}, out="whole", workers=1)
    first_half = gpsfs.run(*sources, {"max_generations": 4}, out="parts", workers=2)
    gpsfs.resume(first_half.folder, {"max_generations": 8})
    assert Path("whole/stats.csv").read_bytes() == Path("parts/stats.csv").read_bytes()


def test_a_users_cases_in_python_and_compiled():
    source = """
import gpsfs

def add(a: float, b: float) -> float:
    return a + b

def fitness(program, data, errors):
    total = 0.0
    for case in range(5):
        error = abs(program(float(case)) - case * case)
        total += error
        if len(errors):
            errors[case] = error
    return total

@gpsfs.problem
def squares(fast: bool = True):
    return gpsfs.Task(primitives=[add, gpsfs.Uniform(-1, 1)], inputs={"x": float}, returns=float, fitness=fitness, fitness_cases=5, compile=fast)
"""
    keys = selecting("lexicase") | {"problem": write("p.py", source), "max_generations": 4}
    gpsfs.run(keys, {"app.fast": True}, out="compiled", workers=2)
    gpsfs.run(keys, {"app.fast": False}, out="python", workers=2)
    assert Path("compiled/stats.csv").read_bytes() == Path("python/stats.csv").read_bytes()


def test_lexicase_is_refused_where_it_means_nothing():
    without_cases = refusal(EIG10, selecting("lexicase"))
    assert "breed[1].operator.select: lexicase needs a problem with fitness cases" in without_cases
    with_sharing = refusal(ROOT / "params/formula.yaml", selecting("lexicase"))
    assert "set sfs.sharing to off" in with_sharing
