"""The values that a tree's numbers stand for."""

import numpy as np
import pytest

import gpsfs
from tests.circuits.helpers import adding
from tests.support import EIG10


def values_of(tree, *sources):
    """The value of each part of a tree's design, by its id."""
    design = gpsfs.evaluate(EIG10, *sources, trees=tree)["design"]
    return {node["id"]: node.get("value") for node in design["nodes"]}


def test_values_are_powers_of_ten_about_the_centre_of_their_range():
    ranges = {"app.value_range": {"C": "1nF, 100n", "L": [1, "4.7k"]}}
    values = values_of(adding(("C", 0.5), ("I", 9), ("R", "(- 2 -1)")), ranges)
    assert values["C1"] == pytest.approx(10**-7.5)
    assert values["L1"] == 4700
    assert values["R1"] == 1000


@pytest.mark.parametrize("depth", [1, 2, 65, 300])
def test_numbers_of_any_depth_against_their_sum(depth):
    rng = np.random.default_rng(depth)
    text = "0.5"
    total = 0.5
    for _ in range(depth):
        a, b = rng.uniform(-0.1, 0.1, 2).tolist()
        if rng.random() < 0.5:
            text = f"(+ {text} (- {a!r} {b!r}))"
            total += a - b
        else:
            text = f"(- {text} (- {a!r} {b!r}))"
            total -= a - b

    values = values_of(adding(("I", -1), ("C", f"(- 0.25 {text})")))
    assert values["C1"] == pytest.approx(10 ** (0.25 - total), rel=1e-12)
    assert values["L1"] == 0.1
