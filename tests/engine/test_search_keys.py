"""The front, parsimony and restarts, on problems that can't be tuned."""

from pathlib import Path

import numpy as np
import pytest

import gpsfs
from gpsfs.engine.archive import Moment
from gpsfs.engine.search_keys import SearchKeys
from gpsfs.engine.stages.parsimony import Parsimony
from gpsfs.gp.sexpr import show_individual
from tests.support import BINARY, ROOT, Toy, language, refusal, search, texts

ANT = ROOT / "params" / "ant.yaml"
PARITY = ROOT / "examples" / "parity.yaml"
TUNED = ROOT / "params" / "eig10-tuned.yaml"


def test_the_front_is_the_best_of_each_size_that_beats_all_smaller_ones():
    problem = Toy(language(*BINARY), lambda trees: 1 / (1 + trees[0].count("y")))
    best_by_size = {}
    for generation in search(problem, 6, pop_size=40, max_nodes=30, search={"front": True}):
        sizes = generation.cohort.population.sizes()
        for size, text in zip(sizes, texts(problem, generation), strict=True):
            best_by_size[size] = min(best_by_size.get(size, np.inf), problem.fitness([text]))

    expected = {}
    for size in sorted(best_by_size):
        if all(best_by_size[size] < error for error in expected.values()):
            expected[size] = best_by_size[size]
    front = generation.archive.front
    assert len(front) > 3
    assert {size: entry.standardized for size, entry in front.items()} == expected
    for entry in front.values():
        trees = show_individual(problem.language, entry.individual)
        assert problem.fitness(trees) == entry.standardized


@pytest.mark.parametrize("file", [ANT, PARITY])
def test_a_front_is_written_and_exported_and_leaves_the_search_as_it_was(file):
    keys = {"pop_size": 200, "max_generations": 8}
    gpsfs.run(file, keys, out="plain")
    gpsfs.run(file, keys, {"search.front": True}, out="front")
    assert Path("plain/stats.csv").read_bytes() == Path("front/stats.csv").read_bytes()
    assert not Path("plain/front.csv").exists()

    sizes, errors = np.loadtxt("front/front.csv", delimiter=",", skiprows=1, usecols=(0, 1)).T
    trees = gpsfs.export("front", "sexpr", size=int(sizes[0])).splitlines()
    assert gpsfs.evaluate(file, trees=trees)["standardized"] == errors[0]


def test_the_fitness_under_parsimony_follows_its_formula():
    given = ["x", "y", "(g x)", "(g y)", "(f x x)"]
    errors = dict(zip(given, [5, 3, 2, 4, 1], strict=True))
    problem = Toy(language(*BINARY), lambda trees: errors[trees[0]])
    (unsolved,) = search(problem, 0, pop_size=5, init={"individuals": given})
    keys = SearchKeys(parsimony=0.5, size_crowding=10, shrink_parsimony=32)
    fitness = Parsimony(keys, problem).fitness
    assert fitness(unsolved).tolist() == [5.5 + 10, 3.5, 3, 5 + 10, 2.5]

    archive = unsolved.archive._replace(solved_at=Moment(0, 5))
    solved = unsolved._replace(number=17, archive=archive)  # the second of a cycle: a price of 4
    assert fitness(solved).tolist() == [9 + 10, 7, 10, 12 + 10, 13]


def test_parsimony_keeps_an_ants_programs_small():
    def last_mean_size(more):
        budget = {"pop_size": 300, "max_generations": 30, "stop_on_solution": False}
        results = [gpsfs.run_in_memory(ANT, budget, more, seed=seed) for seed in (1, 2, 3)]
        return np.median([result.statistics()["mean_nodes"][-1] for result in results])

    with_parsimony = last_mean_size({"search.parsimony": 0.2})
    assert with_parsimony < last_mean_size({}) / 2


def test_a_solved_run_goes_on_for_a_smaller_solution():
    keys = {"app.bits": 3, "pop_size": 1000}
    first = gpsfs.run_in_memory(PARITY, keys)
    shrinking = {"search.shrink_evaluations": 30_000, "search.shrink_parsimony": 0.2}
    later = gpsfs.run_in_memory(PARITY, keys, shrinking, {"max_generations": 200})
    assert (first.stop_reason, later.stop_reason) == ("solved", "solved")
    assert later.evaluations >= later.solved_evaluations + 30_000
    assert later.best.nodes < first.best.nodes


def test_a_stuck_search_starts_afresh_and_keeps_its_best():
    copying = [{"operator": "reproduction", "rate": 1}]
    problem = Toy(language(*BINARY))
    generations = list(search(problem, 12, pop_size=5, breed=copying, search={"patience": 3}))
    random_ones = [each for each in generations if each.cohort.labels.min() == 5 * each.number]
    assert [each.number for each in random_ones] == [0, 4, 8]
    assert generations[-1].archive.best.generation == 0


def test_all_of_them_repeat_with_any_workers_and_across_a_resume():
    keys = {
        "pop_size": 100,
        "multiple.subpops": 2,
        "migration.topology": "ring",
        "search": {"parsimony": 0.1, "size_crowding": 1, "patience": 3},
    }
    straight = gpsfs.run(ANT, keys, {"max_generations": 30}, out="straight", workers=2)
    gpsfs.run(ANT, keys, {"max_generations": 13}, out="resumed", workers=1)
    gpsfs.resume("resumed", {"max_generations": 30})
    for name in ("stats.csv", "front.csv"):
        assert Path("straight", name).read_bytes() == Path("resumed", name).read_bytes()
    columns = straight.statistics()
    has_restarted = columns["structures"][columns["subpop"] == 0][1:] == 200
    assert has_restarted.any()


def test_the_keys_under_tune_are_their_defaults_only_while_tuning_is_on():
    def in_force(keys):
        return gpsfs.load(TUNED, keys).settings.search_in_force()

    assert (in_force({}).patience, in_force({}).parsimony) == (20, 0.01)
    assert in_force({"search.patience": 7}).patience == 7
    assert in_force({"search.patience": "None"}).patience == 0
    assert in_force({"tune.enabled": False}).model_dump(exclude_none=True) == {}
    with pytest.warns(UserWarning, match=r"tune\.patience has no effect, since search\.patience"):
        gpsfs.load(TUNED, {"search.patience": 7}, {"tune.patience": 9})


def test_a_front_that_is_needed_cannot_be_turned_off():
    assert "search.front: can't be off" in refusal(TUNED, {"search.front": False})
    assert "search.front" in refusal(ANT, {"search": {"front": False, "parsimony": 1}})


def test_a_solution_stays_on_the_front_when_something_smaller_has_a_lower_error():
    class SolvedAtOne(Toy):
        def solved(self, standardized, hits):
            return standardized == 1

    problem = SolvedAtOne(language(*BINARY), lambda trees: 1 if len(trees[0]) > 1 else 0.5)
    hoisting = [{"operator": "hoist, internal=1", "rate": 1}]
    keys = {"init": {"individuals": ["(g x)"] * 4}, "breed": hoisting, "search": {"front": True}}
    first, second = search(problem, 1, pop_size=4, **keys)
    assert {size: entry.standardized for size, entry in second.archive.front.items()} == {
        1: 0.5,
        2: 1,
    }
    assert second.archive.best is first.archive.best


def test_a_price_of_0_changes_no_generation():
    file = ROOT / "params" / "regression.yaml"
    keys = {"pop_size": 100, "max_generations": 5, "breed[1].operator": "crossover, select=fitness"}
    plain = gpsfs.run_in_memory(file, keys)
    at_0 = gpsfs.run_in_memory(file, keys, {"search.parsimony": 0})
    assert at_0.files["stats.csv"] == plain.files["stats.csv"]


def test_a_shrinking_price_that_would_never_act_gets_a_warning():
    with pytest.warns(UserWarning, match="shrink_parsimony has no effect without"):
        gpsfs.load(ANT, {"search.shrink_parsimony": 1})


@pytest.mark.parametrize("name", ["parsimony", "patience"])
def test_a_bare_name_is_pointed_to_the_key_that_needs_no_tuning(name):
    assert f"search.{name}" in refusal(ANT, {name: 1})
