"""The circuit as users see it: merged, between source and load, and with advice if unsolved."""

import csv
import json
import re
import shlex
from collections import Counter
from xml.etree import ElementTree

import pytest
import yaml

import gpsfs
from gpsfs.circuits.bondgraph.network import Kind
from gpsfs.gp.sexpr import read_individual
from tests.circuits.test_design import (
    ALL_KINDS,
    GEARED,
    LOWPASS,
    SUSPENSION,
    TUNED,
    graphs,
    part,
    random_circuits,
)
from tests.oracles.circuits import characteristic, response, roots, worst_relative_gap
from tests.support import EIG10, cli

BRIEF = {"popsize": 50, "max_generations": 2}


def designs(problem, population):
    return [problem.design(population.extract([index])) for index in range(len(population.spans))]


@pytest.mark.parametrize(
    "sources",
    [(EIG10, ALL_KINDS), (SUSPENSION,), (EIG10, {"app.embryo": GEARED, "app.series.C": "E6"})],
)
def test_merging_keeps_the_eigenvalues_and_the_response_and_parts_that_can_be_had(sources):
    problem, population = random_circuits(*sources)
    pairs = list(zip(graphs(problem, population), designs(problem, population), strict=True))[::3]
    assert any(len(shown.parts()) < len(grown.parts()) for grown, shown in pairs)
    for grown, shown in pairs:
        assert all(map(problem.settings.offers, problem.added(shown)))
        before, after = grown.document(), shown.document()
        exact = roots(characteristic(before))
        assert worst_relative_gap(roots(characteristic(after)), exact) < 1e-7
        assert response(after, [0.7]) == pytest.approx(response(before, [0.7]), rel=1e-5, abs=1e-12)


def test_like_parts_remain_only_where_they_have_an_eigenvalue_at_zero():
    problem, population = random_circuits(EIG10, {"app.value_range": "1e-30, 1e30"})
    for graph in designs(problem, population):
        added = problem.added(graph)
        neighbours = Counter(
            (parent, node.kind)
            for node, parent in zip(graph.nodes, graph.parents, strict=True)
            if node in added
        )
        repeated = {(graph.nodes[at].kind, kind) for (at, kind), n in neighbours.items() if n > 1}
        assert repeated <= {(Kind.J1, Kind.C), (Kind.J0, Kind.I)}


def test_every_output_of_the_papers_run_has_the_same_merged_circuit():
    result = gpsfs.run(EIG10, {"popsize": 200, "max_generations": 60})
    problem = gpsfs.load(EIG10).make_problem()
    evolved = problem.sizes(read_individual(problem.language, result.best.trees))[0]
    design = json.loads((result.folder / "design.json").read_text())
    assert design["parts"] == result.details["parts"] < evolved
    assert design["nodes"] == result.details["design"]["nodes"]
    assert gpsfs.export(result.folder, "sexpr").strip() == result.best.trees[0]
    names = {node["id"] for node in design["nodes"] if "value" in node}
    texts = [gpsfs.export(result.folder, name) for name in ("design", "spice", "bom", "dot")]
    for text in [*texts, "\n".join(result.tables[0].lines())]:
        assert set(re.findall(r"\b(?:[RCL]\d+|Rs|RL)\b", text)) == names


def embryo(kinds, bonds, sites):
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


def test_the_papers_run_says_why_it_is_unsolved_and_names_the_tuned_file():
    result = gpsfs.run(EIG10, BRIEF)
    assert result.advice[0].startswith("The design")
    assert result.advice[-1].strip() == "gpsfs run params/eig10-tuned.yaml"
    assert gpsfs.load(TUNED).app == gpsfs.load(EIG10).app


@pytest.mark.parametrize(
    "app",
    [
        {"targets": "-1+-2j, -1+-2j, 0"},
        {"targets": "-3e-3, -10+-40j", "series": "E96", "tolerance": "2%", "elements": "R C GY"},
        {"targets": "-1e3", "value_range": {"C": "1n, 1m"}, "series.R": "E192"},
        yaml.safe_load(SUSPENSION.read_text(encoding="utf-8"))["app"],
    ],
)
def test_the_advised_command_solves_the_same_problem_beside_other_runs(app):
    assert cli("init").exit_code == 0
    gpsfs.run(TUNED, {"max_generations": 0}, out="runs/eig10-tuned/seed-1")
    result = gpsfs.run(EIG10, BRIEF, {"app": app})
    program, *words = shlex.split(result.advice[-1])
    for _ in range(2):
        done = cli(*words, "-p", "tune.shrink_evaluations=0", "--require-solution")
        assert (program, done.exit_code) == ("gpsfs", 0), done.output
    folder = words[words.index("--out") + 1]
    assert gpsfs.load(f"{folder}/params.yaml").app == gpsfs.load(EIG10, {"app": app}).app


@pytest.mark.parametrize(
    ("file", "app", "remedy"),
    [
        (EIG10, {"elements": "R C"}, "need both C and I"),
        (TUNED, {"elements": "R"}, "Only circuits with C or I"),
        (TUNED, {"targets": "-1e6+-1e8j"}, "wider app.value_range"),
        (TUNED, {"targets": "-1e-20+-1j"}, "Rounding alone"),
        (TUNED, {"series": "E6"}, "finer app.series"),
        (SUSPENSION, {"tolerance": "1%"}, "given parts may allow no closer"),
        (LOWPASS, {"bands": [{"from": 1, "to": 9, "min_db": -1}]}, "alone passes -6.02 dB"),
    ],
)
def test_an_unsolved_run_names_what_is_in_its_way(file, app, remedy):
    advice = " ".join(gpsfs.run(file, BRIEF, {"app": app}).advice)
    assert remedy in advice
    assert "gpsfs run" not in advice
