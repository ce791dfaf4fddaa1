"""Whole runs with several objectives, or with a fitness that is raised."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pymoo.indicators.hv import HV
from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting

import gpsfs
from tests.support import EIG10, cli, refusal, write

# ZDT1 in the constants of one fixed tree, with its second objective turned into one to be raised.
ZDT1 = """
import numpy as np
import gpsfs

class Zdt1(gpsfs.Problem):
    objectives = (gpsfs.Objective("first"), gpsfs.Objective("gain", maximize=True))

    def __init__(self, settings, seed):
        x = gpsfs.Primitive("x", "x", parameter=True, constant=gpsfs.Constant(0, 1))
        point = gpsfs.Primitive("point", "point", ("x",) * 4)
        self.language = gpsfs.Language([point, x], [gpsfs.Tree("T", "point", ("x",), root="point")])

    def evaluator(self):
        def evaluate(population, individuals, scores):
            for each in individuals:
                x = population.tree(each, 0).constants
                g = 1 + 9 * x[1:].mean()
                scores.standardized[each] = x[0]
                scores.other_objectives[each, 0] = g * (1 - np.sqrt(x[0] / g))
        return evaluate
"""
MUTATION = [{"operator": "mutation, select=(tournament, size=2)", "rate": 1}]


def zdt1(**keys):
    problem = write("zdt1.py", ZDT1)
    return {"problem": problem, "pop_size": 60, "max_generations": 30, "breed": MUTATION, **keys}


def table(result, name):
    exact = dict.fromkeys(["first", "gain", "error"], float)
    return pd.read_csv(io.StringIO(result.files[name]), converters=exact)


def test_the_front_is_all_that_nothing_in_the_run_dominates(capsys):
    keys = zdt1(pop_size=10, reference_point="1.1, -11")  # too few to hold the front
    logging = (
        "\n                print(x[0], scores.other_objectives[each, 0])\n        return evaluate"
    )
    write("zdt1.py", ZDT1.replace("\n        return evaluate", logging))
    result = gpsfs.run_in_memory(keys, workers=1)
    everything = np.unique(np.loadtxt(io.StringIO(capsys.readouterr().out)), axis=0)
    expected = everything[NonDominatedSorting().do(everything, only_non_dominated_front=True)]
    front = table(result, "front.csv")
    assert np.column_stack([front["first"], -front["gain"]]).tolist() == sorted(expected.tolist())

    assert result.hypervolume == pytest.approx(HV(ref_point=[1.1, 11])(expected))
    volumes = result.statistics()["hypervolume"]
    assert (np.diff(volumes) >= 0).all()
    assert volumes[-1] == result.hypervolume
    assert (result.fitness, result.scores["gain"]) == (front["first"][0], front["gain"][0])
    assert not result.solved


def test_it_nears_the_true_front():
    result = gpsfs.run_in_memory(
        zdt1(max_generations=150, objectives="gain, first", reference_point=[-1, 1])
    )
    assert [each.name for each in result.objectives] == ["first", "gain"]
    assert 0.62 < result.hypervolume < 2 / 3


@pytest.mark.parametrize(
    "keys", [{}, {"objectives": "first, gain, size, age", "sfs.enabled": True}]
)
def test_a_resumed_run_has_the_same_files(keys):
    keys = zdt1(**keys) | {
        "multiple.subpops": 2,
        "migration.topology": "ring",
        "output.lineage": True,
    }
    gpsfs.run(keys, out="whole", workers=1)
    gpsfs.run(keys, {"max_generations": 13}, out="parts", workers=2)
    gpsfs.resume("parts", {"max_generations": 30})
    for name in ("stats.csv", "front.csv", "lineage.csv"):
        assert Path("whole", name).read_bytes() == Path("parts", name).read_bytes()


def test_after_an_edit_the_front_is_scored_again():
    gpsfs.run(zdt1(), out="run")
    before = pd.read_csv("run/front.csv")
    write("zdt1.py", ZDT1.replace("= x[0]", "= x[0] + 5"))
    gpsfs.resume("run", accept_edits=True)
    assert pd.read_csv("run/front.csv")["first"].tolist() == pytest.approx(before["first"] + 5)


def test_size_as_an_objective_keeps_the_whole_front_alive():
    keys = {"popsize": 100, "max_generations": 15, "objectives": ["size", "error"]}
    result = gpsfs.run_in_memory(EIG10, keys)
    front = table(result, "front.csv")
    assert len(front) > 3
    assert set(front["error"]) <= set(result.population()["fitness"])
    sides = 1 / (1 + front[["error", "size"]].to_numpy())
    assert result.hypervolume == pytest.approx(HV(ref_point=[0, 0])(-sides))


def test_with_age_a_random_individual_joins_each_generation_and_the_young_survive():
    keys = {
        "popsize": 100,
        "max_generations": 25,
        "objectives": "error, age",
        "output.lineage": True,
    }
    result = gpsfs.run_in_memory(EIG10, keys)
    lineage = table(result, "lineage.csv")
    newcomers = lineage[lineage["operator"] == "random"]
    assert newcomers["generation"].tolist() == [0] * 100 + list(range(1, 26))
    ages = set(result.population()["age"])
    assert 0 in ages
    assert len(ages) > 3
    assert result.hypervolume is None
    assert "front.csv" not in result.files


def test_sharing_keeps_more_structures_under_nsga2():
    keys = {"popsize": 200, "max_generations": 40, "objectives": "error, size", "sfs.n_s": 40}
    largest = {}
    for sharing in (True, False):
        statistics = gpsfs.run_in_memory(EIG10, keys, {"sfs.sharing": sharing}).statistics()
        largest[sharing] = statistics["largest_structure"][-10:].mean()
    assert largest[True] < 10 < largest[False]  # N_sp is 5


def test_elitist_survival_never_loses_ground():
    keys = {"popsize": 50, "max_generations": 15, "survival": "elitist", "sfs.enabled": False}
    statistics = gpsfs.run_in_memory(EIG10, keys).statistics()
    assert (statistics["best"] == statistics["best_of_run"]).all()
    assert (np.diff(statistics["mean_adjusted"]) >= -1e-12).all()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"objectives": "first, speed"},
            "unknown objective 'speed'; choose from first, gain, size, age",
        ),
        ({"objectives": "gain, size"}, "must include first"),
        ({"objectives": "first, Fitness"}, "twice"),
        ({"reference_point": "1, 2, 3"}, "a number for each of first, gain"),
        ({"objectives": "first, age", "reference_point": 1}, "two or more objectives besides age"),
    ],
)
def test_bad_keys(keys, message):
    assert message in refusal(zdt1(**keys))


PEAK = """
import gpsfs

class Peak(gpsfs.Problem):
    objectives = (gpsfs.Objective("height", maximize=True),)

    def __init__(self, settings, seed):
        x = gpsfs.Primitive("x", "x", parameter=True, constant=gpsfs.Constant(-5, 5))
        point = gpsfs.Primitive("point", "point", ("x",) * 2)
        self.language = gpsfs.Language([point, x], [gpsfs.Tree("T", "point", ("x",), root="point")])

    def evaluator(self):
        def evaluate(population, individuals, scores):
            for each in individuals:
                scores.standardized[each] = ((population.tree(each, 0).constants - 1) ** 2).sum() - 3
        return evaluate
"""


@pytest.mark.parametrize(
    ("keys", "miss"),
    [
        ({"sfs.enabled": True}, 0.05),
        ({"breed": [{"operator": "mutation, select=fitness", "rate": 1}]}, 0.05),
        ({"search.parsimony": 0.1, "search.patience": 5}, 0.05),
        ({"tune.enabled": True}, 1e-4),
    ],
)
def test_a_fitness_of_either_sign_is_raised(keys, miss):
    keys = {"problem": write("peak.py", PEAK), "pop_size": 100, "max_generations": 30, **keys}
    result = gpsfs.run_in_memory(keys)
    assert 3 - miss < result.fitness == result.best.raw <= 3
    assert result.statistics()["best_of_run"][-1] == result.fitness
    assert result.generations == 30


def test_the_summary_is_in_the_problems_own_terms():
    write("peak.py", PEAK)
    output = cli(
        "run", "-p", "problem=peak.py", "-p", "pop_size=200", "-p", "max_generations=20"
    ).output
    assert "Best: height 2.9" in output
    assert "best 2.9" in output
    assert "standardized" not in output
