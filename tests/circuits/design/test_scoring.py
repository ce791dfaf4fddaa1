"""The scores of known designs: margin, yield, stability, and the short forms of the problem."""

import math

import pytest
import yaml

import gpsfs
from gpsfs.gp.sexpr import show_individual
from tests.circuits.design.helpers import SOURCE_AND_LOAD, spice_file, task
from tests.circuits.helpers import LOWPASS, TUNED, adding, random_circuits
from tests.support import ROOT

GRAPH_SEARCH = ROOT / "params" / "common" / "tuned.yaml"


def divider(least_gain, **keys):
    """With 1k between `in` and `out` the gain is 1/3, and with x times that it is 1 / (2 + x)."""
    goals = [{"from": 1, "to": 100, "min": least_gain}]
    return task(SOURCE_AND_LOAD, goals, connect="in out 0", **keys)


def divider_file():
    return spice_file(*SOURCE_AND_LOAD, "R1 in out 1k")


@pytest.mark.parametrize("least_gain", [0.3, 0.4])
def test_the_margin_is_the_distance_from_the_limit(least_gain):
    scored = gpsfs.evaluate(*divider(least_gain), design=divider_file())
    (goal,) = scored["goals"]
    assert goal["margin"] == pytest.approx(20 * math.log10(1 / 3 / least_gain))
    assert scored["solved"] == goal["met"] == (least_gain < 1 / 3)


@pytest.mark.parametrize(("most_factor", "share"), [(1.02, 0.6), (1.08, 0.9), (1.11, 1.0)])
def test_the_yield_is_the_share_of_added_values_that_keep_the_limit(most_factor, share):
    sources = divider(1 / (2 + most_factor))
    asked = gpsfs.evaluate(*sources, design=divider_file(), part_tolerance="10%", samples=4000)
    assert asked["yield"] == pytest.approx(share, abs=0.025)

    sources = divider(1 / (2 + most_factor), part_tolerance="10%", min_yield="80%")
    scored = gpsfs.evaluate(*sources, design=divider_file())
    assert scored["yield"] == pytest.approx(share, abs=0.015)
    assert scored["solved"] == (share > 0.8)


def test_the_errors_of_two_parts_are_independent():
    # The sum of two uniform errors is triangular, so 1/8 of it lies above half of its reach.
    design = spice_file(*SOURCE_AND_LOAD, "R1 in mid 500", "R2 mid out 500")
    scored = gpsfs.evaluate(*divider(1 / 3.05, part_tolerance="10%"), design=design)
    assert scored["yield"] == pytest.approx(7 / 8, abs=0.015)


@pytest.mark.parametrize(("inputs", "is_stable"), [("in out", True), ("out in", False)])
def test_only_a_stable_follower_is_a_solution(inputs, is_stable):
    """Both have a gain of 1 on the imaginary axis."""
    goals = [{"from": 1, "to": "1k", "within_db": 0.1}]
    sources = task(SOURCE_AND_LOAD, goals, connect="in out 0", elements="R opamp")
    plus, minus = inputs.split()
    of_file = gpsfs.evaluate(
        *sources, design=spice_file(*SOURCE_AND_LOAD, f"X1 {inputs} out opamp")
    )
    of_tree = gpsfs.evaluate(*sources, trees=f"(circuit (opamp @{plus} @{minus} @out end))")
    for scored in (of_file, of_tree):
        assert scored["solved"] == is_stable
        assert all(real < 0 for real, _ in scored["poles"]) == is_stable


def test_a_run_that_can_only_be_unstable_says_so():
    cards = [*SOURCE_AND_LOAD, "X1 out in out opamp"]
    sources = task(cards, [{"from": 1, "to": "1k", "within_db": 0.1}], free="RL")
    result = gpsfs.run(*sources, {"popsize": 10, "max_generations": 1})
    assert not result.solved
    assert "not stable" in " ".join(result.advice)


def test_a_filter_is_a_circuit_with_an_embryo():
    app = yaml.safe_load(LOWPASS.read_text(encoding="utf-8"))["app"]
    app["goals"] = app.pop("bands")
    long_form = gpsfs.load(GRAPH_SEARCH, {"problem": "circuit", "app": app})
    short_form = gpsfs.load(LOWPASS)
    problem, population = random_circuits(LOWPASS)
    errors = set()
    for individual in range(8):
        trees = show_individual(problem.language, population, individual)
        short, long = (gpsfs.evaluate(each, trees=trees) for each in (short_form, long_form))
        for key in ("hits", "solved", "goals", "design"):
            assert long[key] == short[key]
        errors.add(short["standardized"])
    assert len(errors) > 3


@pytest.mark.parametrize("tree", [adding(("C", 0)), adding(("C", -1), ("I", 0.5), ("R", 1))])
def test_an_eigenvalue_problem_is_a_circuit_with_an_embryo(tree):
    embryo = yaml.safe_load(LOWPASS.read_text(encoding="utf-8"))["app"]["embryo"]
    app = {"embryo": embryo, "value_range": "1n, 1k"}
    short = gpsfs.evaluate(
        TUNED, {"app": app | {"targets": "-1+-2j", "tolerance": "2%"}}, trees=tree
    )
    long_form = {
        "problem": "circuit",
        "app": app | {"goals": [{"poles": "-1+-2j", "within": "2%"}]},
    }
    assert gpsfs.evaluate(GRAPH_SEARCH, long_form, trees=tree) == short
