import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gpsfs.engine.settings import SearchSettings
from gpsfs.gp.randomness import Stream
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
    firsts = children(with_constant(LETTERS), ["(f x y)", "(g p q)"], f"crossover, {options}")[::2]
    assert np.mean(["f" not in child for child in firsts]) == pytest.approx(internal, abs=0.04)
    assert np.mean(["g" in child for child in firsts]) == pytest.approx(internal, abs=0.04)


def test_crossover_swaps_subtrees_and_an_oversize_child_is_its_own_parent():
    parents = ["(f x y)", "(g p q)"]
    brood = children(
        with_constant(LETTERS), parents, "crossover, internal=1, external=1", max_depth=1
    )
    pairs = set(zip(brood[::2], brood[1::2], strict=True))
    assert {("(f q y)", "(g p x)"), ("(f x y)", "y"), ("p", "(g p q)")} <= pairs
    assert len(pairs) == 1 + 4 + 2 + 2


def test_keep_trying_redraws_until_both_children_fit_or_gives_up():
    toy, parents = with_constant(LETTERS), ["(f x y)", "(g p q)"]
    brood = children(toy, parents, "crossover, internal=1, external=1, keep_trying=on", max_depth=1)
    assert {size(parse(child)) for child in brood} == {3}
    hopeless = "mutation, keep_trying=on, method=full, depth=3"
    assert set(children(toy, parents, hopeless, count=20, max_depth=1)) == set(parents)


def test_mutation_grows_a_subtree_of_the_given_depth():
    brood = children(with_constant(LETTERS), ["x"], "mutation, method=full, depth=2-3", count=200)
    assert {size(parse(child)) for child in brood} == {7, 15}


@pytest.mark.parametrize(
    ("options", "expected"), [("", [1, 1, 1]), ("tree=(1,0,3)", [1, 0, 3]), ("tree1=2", [0, 1, 0])]
)
def test_tree_weights(options, expected):
    brood = children(
        with_constant(LETTERS, trees=3), ["x x x"], f"mutation, method=full, depth=1, {options}"
    )
    changed = np.mean([[tree != "x" for tree in split_trees(child)] for child in brood], axis=0)
    assert changed == pytest.approx(np.array(expected) / sum(expected), abs=0.03)


@pytest.mark.parametrize("pop_size", [1, 2, 7, 501])
def test_crossover_alone_fills_exactly_the_places(pop_size):
    problem, breed = Toy(with_constant(BINARY)), [{"operator": "crossover", "rate": 1}]
    for generation in search(problem, 3, pop_size=pop_size, breed=breed, multiple={"subpops": 2}):
        assert len(texts(problem, generation)) == 2 * pop_size
        assert generation.statistics.now["count"].tolist() == [2 * pop_size, pop_size, pop_size]


def scheme(**keys):
    breed = [{"operator": "crossover", "rate": 3}, {"operator": "reproduction", "rate": 1}]
    return SearchSettings.model_validate({"pop_size": 1, "breed": breed, **keys})


def test_rates_weigh_operations_or_else_places():
    crossings, copies = scheme().scheme(1).schedule(np.arange(1), 70_000, Stream(1, 1))
    assert len(crossings) / len(copies) == pytest.approx(3, rel=0.05)
    crossings, copies = (
        scheme(probabilistic_operators=False).scheme(1).schedule(np.arange(1), 12, Stream(1, 1))
    )
    assert (crossings.tolist(), copies.tolist()) == ([0, 2, 4, 6, 8], [10, 11])


def test_a_subpopulation_overrides_breeding_keys_one_by_one():
    both = scheme(subpop={"[2]": {"breed": {"[2]": {"rate": 5}}}})
    assert (both.scheme(1).rates, both.scheme(2).rates) == ((3, 1), (3, 5))
    assert both.scheme(1).operators == both.scheme(2).operators


def test_elites_are_copied_and_not_evaluated_again():
    problem = Toy(with_constant(BINARY), lambda trees: len(trees[0]) % 17)
    breed, before = [{"operator": "mutation", "rate": 1}], None
    for generation in search(problem, 5, pop_size=30, elitism=4, breed=breed):
        now = texts(problem, generation)
        assert before is None or now[:4] == sorted(before, key=lambda text: len(text) % 17)[:4]
        before = now
    assert problem.calls == generation.statistics.evaluations[0] == 30 + 5 * 26


@settings(max_examples=25)
@given(st.integers(0, 2**40), st.integers(20, 80), st.integers(3, 7), st.booleans(), st.booleans())
def test_children_are_well_typed_within_limits_and_rightly_measured(
    seed, nodes, deepest, sfs, keep_trying
):
    problem = Toy(
        language(*WITH_VARIABLES, trees=2, parameters="+c"), lambda trees: 1 / len("".join(trees))
    )
    breed = [
        {"operator": f"{name}, keep_trying={keep_trying}", "rate": 1}
        for name in ("crossover", "mutation")
    ]
    keys = {"random_seed": seed, "max_nodes": nodes, "max_depth": deepest, "sfs": {"enabled": sfs}}
    *_, last = search(problem, 6, pop_size=41, breed=breed, init={"depth": "1-3"}, **keys)
    for text, spans in zip(texts(problem, last), last.cohort.population.spans, strict=True):
        read_individual(problem.language, split_trees(text))
        trees = list(map(parse, split_trees(text)))
        assert spans[["size", "depth"]].tolist() == [(size(tree), depth(tree)) for tree in trees]
        assert sum(map(size, trees)) <= nodes
        assert max(map(depth, trees)) <= deepest
