"""Each rule of SFS, on cases worked by hand."""

import re

import numpy as np
import pytest

import gpsfs
from gpsfs.engine.evolution import Evolution
from gpsfs.engine.settings import SearchSettings
from gpsfs.gp.problem import adjusted
from gpsfs.sfs.sharing import share, share_in_turn
from gpsfs.sfs.table import STRUCTURE, purge, take_census
from tests.support import BINARY, EIG10, WITH_VARIABLES, Toy, language, search, texts

# Two variables: one of a single node, and one of seven.
PARENT = "(f 1.0 x (f (+ (+ 2.0 3.0) (+ 4.0 5.0)) x x))"


def census_of(labels, fitness, known=(), generation=0):
    return take_census(
        np.array(list(known), STRUCTURE), np.array(labels), np.array(fitness, float), generation
    )


def breed(operator, parent=PARENT, trees=1, **keys):
    """The children's texts, and whether each has a new label."""
    problem = Toy(language(*WITH_VARIABLES, trees=trees, parameters="+c"))
    init, phases = (
        {"individuals": [parent] * 3000, "depth": "1-2", "random_attempts": 1000},
        [{"operator": operator, "rate": 1}],
    )
    first, second = search(problem, 1, pop_size=3000, init=init, breed=phases, **keys)
    assert len(set(first.cohort.labels)) == 3000
    is_new = ~np.isin(second.cohort.labels, first.cohort.labels)
    assert len(set(second.cohort.labels[is_new])) == is_new.sum()
    return texts(problem, second), is_new


def skeleton(text):
    return re.sub(r"\(\+|-?\d[\d.e-]*|[() ]", "", text)


@pytest.mark.parametrize("operator", ["crossover", "mutation"])
@pytest.mark.parametrize("rate", [0, 0.1, 0.9, 1])
def test_the_structure_rate_is_the_chance_of_a_new_label(operator, rate):
    brood, is_new = breed(operator, sfs={"enabled": True, "structure_rate": rate})
    assert is_new.mean() == pytest.approx(rate, abs=0.03 * (0 < rate < 1))
    assert all(skeleton(child) == skeleton(PARENT) for child in np.array(brood)[~is_new])


def test_a_structure_operation_leaves_variables_whole():
    brood, _ = breed("crossover", sfs={"enabled": True, "structure_rate": 1})
    assert not any(
        re.search(r"[\d+]", child.replace("(+ (+ 2.0 3.0) (+ 4.0 5.0))", "").replace("f 1.0", ""))
        for child in brood
    )


@pytest.mark.parametrize(
    ("parent", "trees", "expected"), [(PARENT, 1, 1 / 2), (f"{PARENT} (f 6.0 x x)", 2, 1 / 3)]
)
def test_each_variable_has_an_equal_chance_whatever_its_size(parent, trees, expected):
    brood, _ = breed("mutation", parent, trees, sfs={"enabled": True, "structure_rate": 0})
    assert np.mean([not child.startswith("(f 1.0 ") for child in brood]) == pytest.approx(
        expected, abs=0.03
    )


def test_an_individual_with_no_variable_gets_a_structure_operation():
    assert breed("mutation", "x", sfs={"enabled": True, "structure_rate": 0})[1].all()


def test_with_sfs_off_points_are_picked_by_node_and_labels_are_still_kept():
    _, is_new = breed("mutation, internal=0")
    assert is_new.mean() == pytest.approx(5 / 13, abs=0.03)


def test_copies_and_parents_that_stand_in_keep_their_labels():
    assert not breed("reproduction")[1].any()
    brood, is_new = breed(
        "mutation, method=full, depth=5", sfs={"enabled": True, "structure_rate": 1}, max_nodes=20
    )
    assert set(brood) == {PARENT}
    assert not is_new.any()


def test_sharing_scales_adjusted_fitness_by_the_papers_factor():
    fitness = np.array([0, 1, 1, 3, 1, 1, 1, 1, 0.5, 1e-20, 7])
    shared = share(fitness, census_of([5] * 8 + [6, 6, 7], fitness), n_sp=2.0, alpha=1.5)
    assert adjusted(shared[:4]) == pytest.approx([1 / 8, 1 / 16, 1 / 16, 1 / 32])
    assert shared[8:].tolist() == [0.5, 1e-20, 7]


def test_sharing_keeps_the_invalid_last():
    fitness = np.array([1e308, np.inf, 1, 1])
    shared = share(fitness, census_of([1] * 4, fitness), 1.0, 1.5)
    assert shared[0] < shared[1] == np.inf


def test_members_are_counted_across_subpopulations_against_all_individuals_over_n_s():
    fitness = np.ones(8)
    census = census_of([1, 1, 2, 3, 1, 1, 4, 5], fitness)
    for keys, expected in (
        ({}, 3),
        ({"n_sp": 1}, 7),
        ({"sharing": False}, 1),
    ):
        sfs = {"enabled": True, "n_s": 4, "alpha": 1} | keys
        settings = SearchSettings.model_validate(
            {"pop_size": 4, "multiple": {"subpops": 2}, "sfs": sfs}
        )
        with Evolution(settings, Toy(language(*BINARY))) as evolution:
            generation = evolution.first()._replace(census=census)
            ranking = evolution._stages.rank(generation)
        assert ranking.pool.fitness.tolist() == [expected, expected, 1, 1] * 2


def test_sharing_divides_the_adjusted_form_of_a_negative_fitness_too():
    fitness = np.array([-99, -7, -3, -0.5, 0, 2, -4, -1e-20])
    shared = share(fitness, census_of([1] * 6 + [2, 2], fitness), n_sp=2.0, alpha=2.0)
    assert adjusted(shared[:6]) == pytest.approx(np.array([100, 8, 4, 1.5, 1, 1 / 3]) / 9)
    assert shared[6:].tolist() == [-4, -1e-20]


def test_among_survivors_the_nth_best_of_a_structure_is_penalised_for_n():
    fitness = np.array([3.0, 0, 1, 2, 5])
    shared = share_in_turn(fitness, np.array([7, 7, 7, 7, 8]), n_sp=2.0, alpha=1.0)
    assert adjusted(fitness) / adjusted(shared) == pytest.approx([2, 1, 1, 1.5, 1])


def test_the_table_keeps_count_best_and_age_and_drops_empty_labels():
    known = [(1, 5, 0.5, 2), (2, 1, 0.1, 3), (3, 1, 9.0, 4)]
    census = census_of([1, 3, 1, 8], [2, 4, 1, 6], known, generation=7)
    assert census.table.tolist() == [(1, 2, 0.5, 2), (3, 1, 4.0, 4), (8, 1, 6.0, 7)]


def test_the_purge_takes_the_worst_and_on_a_tie_the_older():
    census = census_of([1, 2, 3, 4, 4, 2], [5, 2, 1, 2, 3, 9], [(2, 1, 2.0, 1), (4, 1, 2.0, 3)], 5)
    table, eligible = purge(census, census.table["best"], table_size=2, subpops=1)
    assert (table["label"].tolist(), eligible.tolist()) == (
        [3, 4],
        [False, False, True, True, True, False],
    )
    assert purge(census, census.table["best"], table_size=4, subpops=1)[1] is None


def test_no_subpopulation_is_left_without_parents():
    assert purge(census_of([1, 2, 3, 4], [1, 2, 3, 4]), np.arange(4), 1, subpops=2)[1].tolist() == [
        True,
        False,
        True,
        True,
    ]


@pytest.mark.parametrize(("enabled", "survivors"), [(True, range(3, 4)), (False, range(20, 50))])
def test_the_purged_are_counted_but_have_no_offspring(enabled, survivors):
    problem, phases = (
        Toy(language(*WITH_VARIABLES, parameters="+c")),
        [{"operator": "reproduction, select=random", "rate": 1}],
    )
    first, second = search(
        problem, 1, pop_size=50, breed=phases, sfs={"enabled": enabled, "table_size": 3}
    )
    assert first.statistics.now[0]["structures"] == 50
    assert second.statistics.now[0]["structures"] in survivors


def test_parents_are_chosen_on_shared_fitness_and_elites_and_statistics_on_unshared():
    good, fair = "(f 1.0 x x)", "(f 2.0 x x)"
    problem = Toy(language(*WITH_VARIABLES, parameters="+c"), lambda trees: float(trees[0] != good))
    phases = [{"operator": "reproduction, select=(tournament, size=30)", "rate": 1}]
    keys = {
        "elitism": 1,
        "sfs": {"enabled": True, "n_sp": 2},
        "init": {"individuals": [good] + [fair] * 39},
    }
    _, second, third = (
        [*texts(problem, each), each.statistics.now[0]["best"]]
        for each in search(problem, 2, pop_size=40, breed=phases, **keys)
    )
    assert second.count(good) > 10
    assert (third[0], third.count(good), third[-1]) == (good, 1, 0)


def test_in_real_runs_sharing_keeps_the_largest_structure_small():
    def largest(sharing):
        keys = {"max_generations": 200, "sfs.sharing": sharing, "checkpoint.interval": 0}
        results = gpsfs.run_seeds(EIG10, keys, seeds="1-3", out=sharing, workers=1)
        return np.median([result.statistics()["largest_structure"][50:] for result in results])

    assert largest("on") < 90
    assert largest("off") > 250
