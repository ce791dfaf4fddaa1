"""Crossover and subtree mutation, and the options for choosing their points."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gpsfs.gp.sexpr import read_individual, split_trees
from tests.oracles.trees import depth, parse, size
from tests.support import BINARY, WITH_VARIABLES, Toy, language, search, texts

LETTERS = ("f: a a -> a", "g: a a -> a", *(f"{name}: -> a" for name in "pqxy"))


def children(toy_language, parents, operator, count=4000, **keys):
    """The children of some parents, which the `best` method takes in turn."""
    problem = Toy(toy_language)
    init = {
        "individuals": parents * (count // len(parents)),
        "depth": "0-6",
        "random_attempts": 10**6,
    }
    breed = [{"operator": f"{operator}, select=best", "rate": 1}]
    *_, last = search(problem, 1, pop_size=count, init=init, breed=breed, **keys)
    return texts(problem, last)


def with_constant(signatures, **options):
    return language(*signatures, "c: -> a", **options)


@pytest.mark.parametrize(
    ("options", "internal"),
    [
        ("", 0.9),
        ("internal=1", 1),
        ("external=3", 0),
        ("internal=1, external=3", 0.25),
        ("internal=0", 1 / 3),
    ],
)
def test_each_parent_draws_its_kind_of_point(options, internal):
    offspring = children(with_constant(LETTERS), ["(f x y)", "(g p q)"], f"crossover, {options}")
    first_children = offspring[::2]
    lost_mothers_root = ["f" not in child for child in first_children]
    got_fathers_root = ["g" in child for child in first_children]
    assert np.mean(lost_mothers_root) == pytest.approx(internal, abs=0.04)
    assert np.mean(got_fathers_root) == pytest.approx(internal, abs=0.04)


def test_crossover_swaps_subtrees_and_an_oversize_child_is_its_own_parent():
    parents = ["(f x y)", "(g p q)"]
    offspring = children(
        with_constant(LETTERS), parents, "crossover, internal=1, external=1", max_depth=1
    )
    pairs = set(zip(offspring[::2], offspring[1::2], strict=True))
    assert {("(f q y)", "(g p x)"), ("(f x y)", "y"), ("p", "(g p q)")} <= pairs
    # Root for root, leaf for leaf, and either root for one of the other parent's two leaves.
    assert len(pairs) == 1 + 4 + 2 + 2


def test_keep_trying_redraws_until_both_children_fit_or_gives_up():
    toy = with_constant(LETTERS)
    parents = ["(f x y)", "(g p q)"]
    offspring = children(
        toy, parents, "crossover, internal=1, external=1, keep_trying=on", max_depth=1
    )
    assert {size(parse(child)) for child in offspring} == {3}
    hopeless = "mutation, keep_trying=on, method=full, depth=3"
    assert set(children(toy, parents, hopeless, count=20, max_depth=1)) == set(parents)


def test_mutation_grows_a_subtree_of_the_given_depth():
    offspring = children(
        with_constant(LETTERS), ["x"], "mutation, method=full, depth=2-3", count=200
    )
    assert {size(parse(child)) for child in offspring} == {7, 15}


@pytest.mark.parametrize(
    ("options", "expected"), [("", [1, 1, 1]), ("tree=(1,0,3)", [1, 0, 3]), ("tree1=2", [0, 1, 0])]
)
def test_tree_weights(options, expected):
    offspring = children(
        with_constant(LETTERS, trees=3), ["x x x"], f"mutation, method=full, depth=1, {options}"
    )
    trees = np.array([split_trees(child) for child in offspring])  # [child, tree]
    changed = np.mean(trees != "x", axis=0)
    assert changed == pytest.approx(np.array(expected) / sum(expected), abs=0.03)


@pytest.mark.parametrize("pop_size", [1, 2, 7, 501])
def test_crossover_alone_fills_exactly_the_places(pop_size):
    problem = Toy(with_constant(BINARY))
    breed = [{"operator": "crossover", "rate": 1}]
    for generation in search(problem, 3, pop_size=pop_size, breed=breed, multiple={"subpops": 2}):
        assert len(texts(problem, generation)) == 2 * pop_size
        assert generation.statistics.now["count"].tolist() == [2 * pop_size, pop_size, pop_size]


@settings(max_examples=25)
@given(st.integers(0, 2**40), st.integers(20, 80), st.integers(3, 7), st.booleans(), st.booleans())
def test_children_are_well_typed_within_limits_and_rightly_measured(
    seed, nodes, max_depth, sfs, keep_trying
):
    toy = language(*WITH_VARIABLES, trees=2, parameters=("+", "c"))
    problem = Toy(toy, lambda trees: 1 / len("".join(trees)))  # which favours large trees
    breed = [
        {"operator": f"{name}, keep_trying={keep_trying}", "rate": 1}
        for name in ("crossover", "mutation")
    ]
    keys = {
        "random_seed": seed,
        "max_nodes": nodes,
        "max_depth": max_depth,
        "sfs": {"enabled": sfs},
    }
    *_, last = search(problem, 6, pop_size=41, breed=breed, init={"depth": "1-3"}, **keys)
    for text, spans in zip(texts(problem, last), last.cohort.population.spans, strict=True):
        read_individual(toy, split_trees(text))  # which refuses an ill-typed tree
        trees = list(map(parse, split_trees(text)))
        assert spans[["size", "depth"]].tolist() == [(size(tree), depth(tree)) for tree in trees]
        assert sum(map(size, trees)) <= nodes
        assert max(map(depth, trees)) <= max_depth
