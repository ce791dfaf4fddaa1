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
    problem = Toy(language(*TYPED, parameters=("+", "c")), lambda trees: float(trees != [parent]))
    breed = [
        {
            "operator": f"{operator}, internal=0, external=0, select=(tournament, size=20000)",
            "rate": 1,
        }
    ]
    *_, last = search(
        problem,
        1,
        pop_size=400,
        init={"individuals": [parent], "depth": "2-3"},
        breed=breed,
        **keys,
    )
    found = texts(problem, last)
    for text, span in zip(found, last.cohort.population.spans, strict=True):
        again = read_individual(problem.language, [text]).spans[0]
        assert span[["size", "constants", "depth"]] == again[["size", "constants", "depth"]]
    return {re.sub(r"-?0\.\d{5,}(e-\d+)?", "c", text) for text in found}, last.cohort.labels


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
        *(form.format(n) for n in ("c", "one") for form in ("(f {} x)", "(g {} x)", "(h x {})")),
    }
    assert children("insertion", "(k (k (k x)))", max_nodes=5)[0] == {
        "(k (k (k x)))",
        "(k (k (k (k x))))",
    }


@pytest.mark.parametrize(
    ("operator", "expected"),
    [("point_mutation", {"(f c x)"}), ("insertion", {"(f (+ 0.5 c) x)", "(f (+ c 0.5) x)"})],
)
def test_a_parameter_operation_keeps_the_structure(operator, expected):
    found, labels = children(operator, "(f 0.5 x)", sfs={"enabled": True, "structure_rate": 0})
    assert found == expected and len(set(labels)) == 1
