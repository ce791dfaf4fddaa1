"""Runs that grow or tune a netlist, and what they leave behind."""

import csv
import json
import math
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import gpsfs
from tests.circuits.design.helpers import SMALL, TASKS, spice_file, task
from tests.circuits.helpers import needs_ngspice, saved_design, simulate
from tests.support import write

CROSSOVER = TASKS / "crossover.yaml"
SHIPPED = (
    "absorber active-lowpass crossover elliptic matching pulse quarter-car rf-lowpass riaa twin-t"
)


@pytest.fixture(scope="module")
def crossover(tmp_path_factory):
    return gpsfs.run(CROSSOVER, SMALL, out=tmp_path_factory.mktemp("crossover"))


def parts_of(result, origin):
    return [part for part in saved_design(result)["netlist"] if part["origin"] == origin]


@pytest.mark.parametrize("name", SHIPPED.split())
def test_a_shipped_task_loads_and_its_given_circuit_is_no_solution(name):
    config = gpsfs.load(TASKS / f"{name}.yaml")
    assert len(config.make_problem().requirements.goals) == len(config.app.goals)
    assert not gpsfs.evaluate(config, trees="(circuit end)")["solved"]


def test_the_crossover_is_solved_with_the_parts_that_it_may_have(crossover):
    added = [part for part in parts_of(crossover, "added") if part["kind"] != "wire"]
    assert crossover.solved
    assert sorted(part["kind"] for part in added) == ["capacitor"] * 2 + ["inductor"] * 2
    assert all(goal["met"] and goal["margin"] >= 0 for goal in saved_design(crossover)["goals"])


@needs_ngspice
def test_ngspice_confirms_the_crossover_and_its_margins(crossover):
    exported = gpsfs.export(crossover, "spice")
    assert simulate(exported).size > 0

    cards = [line for line in exported.splitlines()[1:] if not line.startswith(".")]

    def decibels(nodes, start, end):
        sweep = [f".ac lin 4000 {start} {end}", f".print ac vdb({nodes}) vp({nodes})", ".end"]
        return simulate("\n".join(["crossover", *cards, *sweep]))[1]

    margins = [
        0.25 - abs(decibels("low,high", 20, 20000)).max(),
        -24 - decibels("low", 8000, 20000).max(),
        -24 - decibels("high", 20, 500).max(),
    ]
    assert min(margins) > -1e-4
    reported = [goal["margin"] for goal in saved_design(crossover)["goals"]]
    assert reported == pytest.approx(margins, abs=1e-3)


@pytest.mark.parametrize("name", ["svg", "tree-svg", "schematic", "plot"])
def test_a_picture_opens(crossover, name):
    assert ElementTree.fromstring(gpsfs.export(crossover, name)).tag.endswith("svg")


def test_the_other_formats_hold_the_same_design(crossover):
    design = json.loads(gpsfs.export(crossover, "design"))
    assert design == saved_design(crossover)

    rows = csv.DictReader(gpsfs.export(crossover, "bom").splitlines())
    listed = {row["id"]: float(row["value"]) for row in rows if row["value"]}
    assert listed == {part["name"]: part["value"] for part in design["netlist"] if "value" in part}

    assert gpsfs.evaluate(CROSSOVER, trees=gpsfs.export(crossover, "sexpr"))["solved"]
    for name in ("dot", "tree-dot"):
        assert "digraph" in gpsfs.export(crossover, name)


@pytest.mark.parametrize("name", ["design", "spice"])
def test_an_exported_design_scores_as_its_tree_does(crossover, name):
    of_tree = gpsfs.evaluate(CROSSOVER, trees=crossover.best.trees)
    of_file = gpsfs.evaluate(CROSSOVER, design=write("exported", gpsfs.export(crossover, name)))
    assert (of_file["solved"], of_file["hits"]) == (True, 3)
    assert of_file["standardized"] == pytest.approx(of_tree["standardized"], abs=1e-6)


def test_the_probes_of_an_exported_netlist_are_not_counted_as_parts(crossover):
    exported = write("exported.cir", gpsfs.export(crossover, "spice"))
    assert gpsfs.evaluate(CROSSOVER, design=exported)["parts"] == 4


def test_a_resumed_run_equals_an_unbroken_one():
    sources = (TASKS / "elliptic.yaml", SMALL, {"popsize": 20, "app.max_parts": 4})
    assert not gpsfs.run(*sources, {"max_generations": 6}, out="straight", workers=2).solved
    gpsfs.run(*sources, {"max_generations": 3}, out="resumed", workers=1)
    assert gpsfs.resume("resumed", {"max_generations": 6}, workers=1).generations == 6
    for name in ("stats.csv", "front.csv", "design.json"):
        assert Path("straight", name).read_bytes() == Path("resumed", name).read_bytes()


def test_tuning_changes_only_the_free_values():
    cards = ["Vin src 0 AC 1", "Rs src in 50", "L1 in out 1m", "C1 out 0 1u", "RL out 0 50"]
    butterworth = "0.5 / (1 + 1.41421356e-4*s + 1e-8*s*s)"
    goals = [{"from": 10, "to": "20k", "target": butterworth, "within_db": 0.001}]
    result = gpsfs.run(*task(cards, goals, free="L1 C1"))
    assert result.solved

    before = gpsfs.evaluate(*task(cards, goals, free="L1 C1"), design=spice_file(*cards))
    assert not before["solved"]

    def wiring(design):
        return [(part["name"], part["kind"], part["nodes"]) for part in design["netlist"]]

    assert wiring(saved_design(result)) == wiring(before["design"])
    assert [part.get("value") for part in parts_of(result, "given")] == [None, 50, 50]
    tuned = {part["name"]: part["value"] for part in parts_of(result, "tuned")}
    expected = {"L1": math.sqrt(2) * 50 / 1e4, "C1": math.sqrt(2) / 50 / 1e4}
    assert tuned == pytest.approx(expected, rel=0.02)


def test_an_absorber_of_two_parts_is_den_hartogs():
    keys = {"app.max_parts": 2, "popsize": 40, "max_generations": 5}
    result = gpsfs.run(TASKS / "absorber.yaml", SMALL, keys)
    values = {part["kind"]: part["value"] for part in parts_of(result, "added")}
    assert values["spring"] == pytest.approx(0.1 / 1.1**2, rel=0.01)

    s = 1j * np.linspace(0.5, 1.5, 20_001)
    link = values["spring"] + values["damper"] * s
    peak = abs(1 / (s**2 + 1 + link * 0.1 * s**2 / (link + 0.1 * s**2))).max()
    assert peak == pytest.approx(4.59, abs=0.005)
    assert gpsfs.evaluate(TASKS / "absorber.yaml", trees=result.best.trees)["raw"] == pytest.approx(
        peak, rel=1e-4
    )
