"""The first generation: random trees, their limits, and duplicates."""

from collections import Counter

import numpy as np
import pytest

from gpsfs import InputError
from gpsfs.gp.sexpr import split_trees
from tests.oracles.trees import depth, parse, size, split
from tests.support import BINARY, Toy, language, search, texts


def first_generation(toy_language, **keys):
    problem = Toy(toy_language)
    return texts(problem, next(search(problem, 0, **keys)))


def leaf_depths(tree):
    _, children = split(tree)
    if not children:
        return {0}
    return {1 + level for child in children for level in leaf_depths(child)}


def test_full_trees_have_all_leaves_at_one_depth_of_the_ramp():
    toy = language(*BINARY, "c: -> a")
    trees = first_generation(toy, pop_size=300, init={"method": "full", "depth": "3-5"})
    depths_by_tree = {tuple(leaf_depths(parse(tree))) for tree in trees}
    assert depths_by_tree == {(3,), (4,), (5,)}


def test_grow_draws_from_functions_and_terminals_alike_even_at_the_root():
    toy = language("f: a a -> a", "g: a -> a", "h: a -> a", "c: -> a")
    generation = first_generation(toy, pop_size=4000, init={"method": "grow", "depth": "3"})
    depths = np.array([depth(parse(tree)) for tree in generation])
    assert np.mean(depths == 0) == pytest.approx(0.25, abs=0.03)
    assert depths.max() == 3


def test_no_duplicates_within_a_subpopulation_unless_they_hold_a_constant():
    keys = {"pop_size": 8, "init": {"depth": "0-1"}, "multiple": {"subpops": 3}}
    assert set(Counter(first_generation(language(*BINARY), **keys)).values()) == {3}
    with pytest.raises(InputError, match="100 random individuals in a row were duplicates"):
        first_generation(language(*BINARY), **keys | {"pop_size": 9})
    assert len(first_generation(language("c: -> a"), pop_size=50)) == 50


def test_a_type_with_terminals_only_and_one_with_functions_only_work_under_full():
    toy = language("top: a b -> r", "f: a a -> a", "x: -> a", "c: -> b")
    for ramp, expected in (("0", 1), ("3", 3)):
        trees = first_generation(toy, pop_size=5, init={"method": "full", "depth": ramp})
        assert {depth(parse(tree)) for tree in trees} == {expected}


def test_a_type_that_cannot_be_completed_is_refused_by_name():
    with pytest.raises(InputError, match="'endless'"):
        language("f: endless -> a", "x: -> a", "g: endless -> endless")


def test_limits_that_random_trees_keep_breaking_are_refused():
    with pytest.raises(InputError, match="broke max_nodes or max_depth"):
        first_generation(
            language(*BINARY), pop_size=5, max_depth=2, init={"method": "full", "depth": "4"}
        )


def test_each_tree_has_its_own_initialisation_and_limits():
    init = {"method": "full", "depth": "1", "tree": {"[1]": {"depth": "4"}}}
    keys = {"pop_size": 40, "init": init, "tree": {"[1]": {"max_nodes": 12}}}
    for text in first_generation(language(*BINARY, trees=2), **keys):
        first, second = map(parse, split_trees(text))
        assert depth(first) == 1
        assert depth(second) == 4
        assert size(second) <= 12


def test_a_population_beyond_the_memory_ceiling_is_refused():
    with pytest.raises(InputError, match="max_memory: the trees need about"):
        first_generation(
            language("f: a a -> a", "c: -> a"), pop_size=1_000_000, init={"depth": "12"}
        )
