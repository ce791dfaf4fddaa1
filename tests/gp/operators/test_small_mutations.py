"""Point mutation, insertion and hoisting: every child that one parent can have."""

import re

import pytest

from gpsfs.gp.sexpr import read_individual
from tests.support import Toy, language, search, texts

TYPED = (
    "f: n a -> a",
    "g: n a -> a",
    "h: a n -> a",
    "k: a -> a",
    "x: -> a",
    "y: -> a",
    "+: n n -> n",
    "c: -> n",
    "one: -> n",
)


def children(operator, parent, **keys):
    """The distinct children of one parent, with c for each random constant, and all their labels."""
    toy = language(*TYPED, parameters=("+", "c"))
    problem = Toy(toy, lambda trees: 0.0 if trees == [parent] else 1.0)
    # Any node can be the point, and the parent, as the only fit individual, wins every tournament.
    options = "internal=0, external=0, select=(tournament, size=20000)"
    breed = [{"operator": f"{operator}, {options}", "rate": 1}]
    init = {"individuals": [parent], "depth": "2-3"}
    *_, last = search(problem, 1, pop_size=400, init=init, breed=breed, **keys)

    found = texts(problem, last)
    measures = ["size", "constants", "depth"]
    for text, spans in zip(found, last.cohort.population.spans, strict=True):
        assert spans[measures] == read_individual(toy, [text]).spans[0][measures]

    distinct = {re.sub(r"-?0\.\d{5,}(e-\d+)?", "c", text) for text in found}
    return distinct, last.cohort.labels


def test_point_mutation_changes_one_node_for_one_of_its_signature():
    assert children("point_mutation", "(f 0.5 (k x))")[0] == {
        "(g 0.5 (k x))",
        "(f c (k x))",
        "(f one (k x))",
        "(f 0.5 (k y))",
        "(f 0.5 (k x))",  # k has no peer
    }


def test_insertion_wraps_a_subtree():
    found, _ = children("insertion", "x")
    assert found == {
        "(k x)",
        "(f c x)",
        "(f one x)",
        "(g c x)",
        "(g one x)",
        "(h x c)",
        "(h x one)",
    }


def test_insertion_keeps_to_the_limits():
    found, _ = children("insertion", "(k (k (k x)))", max_nodes=5)
    assert found == {"(k (k (k x)))", "(k (k (k (k x))))"}


def test_hoisting_moves_up_a_topmost_descendant_of_the_same_type():
    found, _ = children("hoist, keep_trying=on", "(f (+ 0.5 one) (k x))")
    assert found == {"(k x)", "(f 0.5 (k x))", "(f one (k x))", "(f (+ 0.5 one) x)"}


@pytest.mark.parametrize(
    ("operator", "expected"),
    [("point_mutation", {"(f c x)"}), ("insertion", {"(f (+ 0.5 c) x)", "(f (+ c 0.5) x)"})],
)
def test_a_parameter_operation_keeps_the_structure(operator, expected):
    found, labels = children(operator, "(f 0.5 x)", sfs={"enabled": True, "structure_rate": 0})
    assert found == expected
    assert len(set(labels)) == 1
