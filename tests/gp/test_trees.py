from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpsfs import InputError
from gpsfs.gp.sexpr import read_individual, show_individual, split_trees
from tests.oracles.trees import depth, parse, size, split
from tests.support import BINARY, WITH_VARIABLES, Toy, language, search, texts


def first_generation(toy_language, **keys):
    problem = Toy(toy_language)
    return texts(problem, next(search(problem, 0, **keys)))


def leaf_depths(tree):
    children = split(tree)[1]
    return {1 + level for child in children for level in leaf_depths(child)} or {0}


def test_full_trees_have_all_leaves_at_one_depth_of_the_ramp():
    trees = first_generation(
        language(*BINARY, "c: -> a"), pop_size=300, init={"method": "full", "depth": "3-5"}
    )
    assert {frozenset(leaf_depths(parse(tree))) for tree in trees} == {
        frozenset({n}) for n in (3, 4, 5)
    }


def test_grow_draws_from_functions_and_terminals_alike_even_at_the_root():
    toy = language("f: a a -> a", "g: a -> a", "h: a -> a", "c: -> a")
    trees = [
        parse(tree)
        for tree in first_generation(toy, pop_size=4000, init={"method": "grow", "depth": "3"})
    ]
    assert np.mean([isinstance(tree, str) for tree in trees]) == pytest.approx(0.25, abs=0.03)
    assert max(map(depth, trees)) == 3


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
    pairs = [
        list(map(parse, split_trees(text)))
        for text in first_generation(language(*BINARY, trees=2), **keys)
    ]
    assert {(depth(a), depth(b)) for a, b in pairs} == {(1, 4)}
    assert max(size(b) for _, b in pairs) <= 12


def test_a_population_beyond_the_memory_ceiling_is_refused():
    with pytest.raises(InputError, match="max_memory: the trees need about"):
        first_generation(
            language("f: a a -> a", "c: -> a"), pop_size=1_000_000, init={"depth": "12"}
        )


@given(
    st.one_of(
        st.sampled_from([0.1 + 0.2, 4e-5, 1e-300, -0.0]),
        st.floats(allow_nan=False, allow_infinity=False),
    )
)
def test_constants_print_and_parse_back_exactly(value):
    toy = language(*WITH_VARIABLES)
    (text,) = show_individual(toy, read_individual(toy, [f"(f {value!r} x x)"]))
    assert read_individual(toy, [text]).genes.constants.tobytes() == np.float64(value).tobytes()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("(f 1 x", "missing"),
        ("(f 1 x)", "f takes 3"),
        ("(f 1 x x x)", "f takes 3"),
        ("(f x x x)", "expected one of \\+, a constant here"),
        ("(f nan x x)", "not 'nan'"),
        ("x x", "outside the tree"),
        ("f", "needs parentheses"),
        ("(f 1 x " * 60_000, "limits"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_trees_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_individual(language(*WITH_VARIABLES), [text])


@given(st.lists(st.sampled_from(["(", ")", "f", "x", "+", "0.5", " ", ","]), max_size=14))
def test_any_text_is_a_tree_or_is_refused(words):
    toy = language(*WITH_VARIABLES)
    try:
        individual = read_individual(toy, [" ".join(words)])
    except InputError:
        return
    tree = parse(show_individual(toy, individual)[0])
    assert (individual.sizes()[0], individual.depths()[0]) == (size(tree), depth(tree))
