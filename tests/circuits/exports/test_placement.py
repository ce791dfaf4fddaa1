"""In every format, added parts lie between the given source and load."""

import csv
import re
from xml.etree import ElementTree

import pytest

import gpsfs
from gpsfs.gp.sexpr import read_individual
from tests.circuits.helpers import (
    LOWPASS,
    part,
    random_circuits,
)
from tests.support import EIG10


def embryo(kinds, bonds, sites):
    """An embryo from the kind of each id, and bonds such as "in-a a-b". All parts are 1."""
    nodes = [
        {"id": name, "kind": kind} | ({"value": 1} if kind in "RCI" else {})
        for name, kind in kinds.items()
    ]
    return {
        "nodes": nodes,
        "bonds": [bond.split("-") for bond in bonds.split()],
        "sites": sites,
        "output": "RL",
    }


REACTIVE = embryo(  # the bonds toward the output come first
    {"in": "Se", "a": "1", "b": "0", "RL": "R", "CL": "C", "Rs": "R", "Ls": "I"},
    "in-a a-b b-RL b-CL a-Rs a-Ls",
    ["a", ["a", "b"], "b"],
)


NORTON = embryo(
    {"in": "Sf", "a": "0", "b": "1", "Rs": "R", "LL": "I", "RL": "R"},
    "in-a a-Rs a-b b-LL b-RL",
    ["a", ["a", "b"], "b"],
)


ONE_LOOP = embryo({"in": "Se", "a": "1", "RL": "R", "Rs": "R"}, "in-a a-RL a-Rs", ["a"])


@pytest.mark.parametrize(
    ("sources", "source", "load"),
    [
        ((LOWPASS,), ["Rs"], ["RL"]),
        ((EIG10,), ["Rs"], ["RL"]),
        ((EIG10, {"app.embryo": REACTIVE}), ["Rs", "Ls"], ["CL", "RL"]),
        ((EIG10, {"app.embryo": NORTON}), ["Rs"], ["LL", "RL"]),
        ((EIG10, {"app.embryo": ONE_LOOP}), ["Rs"], ["RL"]),
    ],
)
def test_added_parts_lie_between_source_and_load(sources, source, load):
    problem, population = random_circuits(*sources)
    exports = problem.exports()
    for index in range(0, len(population.spans), 5):
        individual = population.extract([index])
        listed = [row["id"] for row in csv.DictReader(exports["bom"](individual).splitlines())]
        assert (listed[: len(source)], listed[-len(load) :]) == (source, load)
        outline = " ".join(problem.describe(individual).tables[0].lines())
        assert re.findall(r"(\w+)=", outline) == listed
        cards = [line.split() for line in exports["spice"](individual).splitlines()]
        parts = [card for card in cards if card[0] in listed]
        assert [card[0] for card in parts] == listed
        if cards[1][0] == "Vin":
            assert [card[0] for card in parts if "in" in card[1:3]] == ["Rs"]


def test_the_schematic_draws_added_parts_between_source_and_load():
    problem = gpsfs.load(LOWPASS).make_problem()
    tree = f"(embryo {part('I')} end_bond {part('C')})"
    picture = problem.exports()["schematic"](read_individual(problem.language, [tree]))
    places = {
        next(filter(str.strip, text.itertext())).split()[0]: float(text.get("x"))
        for text in ElementTree.fromstring(picture).findall(".//{*}text")
    }
    assert sorted(places, key=places.get) == ["in", "Rs", "L1", "C1", "RL"]
