import random
import re
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from gpsfs.circuits.bondgraph.eigenvalues import eigenvalues
from gpsfs.circuits.bondgraph.graph import GraphError
from gpsfs.circuits.bondgraph.response import gains
from gpsfs.circuits.bondgraph.schematic import schematic
from gpsfs.circuits.bondgraph.spice import netlist
from gpsfs.circuits.bondgraph.statespace import state_space
from tests.oracles.circuits import response, worst_relative_gap
from tests.oracles.random_graphs import build, random_graph
from tests.support import write

needs_ngspice = pytest.mark.skipif(not shutil.which("ngspice"), reason="ngspice is not installed")
HERTZ = np.array([0.013, 0.17, 1.9])
R, C, L = ("R", 2.0), ("C", 0.25), ("I", 4.0)
ODD = [
    build("Se", ("1", R, C, ("1",))),
    build("Se", ("1", R, ("0", C, ("0",)))),
    build("Sf", ("0", R, ("1", L, ("0",)), C)),
    build("Se", ("0", C, R)),
    build("Se", ("1", C, C, ("0", C, R))),
]
GRAPHS = [random_graph(random.Random(seed), spread=1) for seed in range(150)] + ODD


def test_the_response_agrees_with_the_bond_equations():
    for graph in GRAPHS:
        found = gains(graph.network(), graph.output_index(), HERTZ)
        assert 10 ** (found / 20) == pytest.approx(
            abs(response(graph.document(), HERTZ)), rel=1e-8, abs=1e-13
        )


def test_the_state_space_form_has_the_graphs_eigenvalues_and_response():
    improper = 0
    for graph in GRAPHS:
        try:
            a, b, c, d = state_space(graph)
        except GraphError:
            improper += 1
            low, high = gains(graph.network(), graph.output_index(), np.array([1e7, 1e8]))
            assert high - low > 19
            continue
        found = [
            (c @ np.linalg.solve(2j * np.pi * hertz * np.eye(len(a)) - a, b) + d).item()
            for hertz in HERTZ
        ]
        assert found == pytest.approx(response(graph.document(), HERTZ), rel=1e-7, abs=1e-13)
        assert (
            worst_relative_gap(np.linalg.eigvals(a) - 1, eigenvalues(graph.network())[1] - 1) < 1e-6
        )
    assert improper < 30


def simulate(text):
    """ngspice's table of hertz, dB and radians."""
    done = subprocess.run(
        ["ngspice", "-b", write("circuit.cir", text)], capture_output=True, text=True, check=True
    )
    rows = re.findall(r"^\d+\t(\S+)\t(\S+)\t(\S+)", done.stdout, re.MULTILINE)
    assert rows, done.stdout + done.stderr
    return np.array(rows, float).T


@needs_ngspice
def test_ngspice_reproduces_the_response():
    chosen = [each for each in GRAPHS[:70] + ODD if abs(response(each.document(), [0.1])) > 1e-9]
    assert {node["kind"] for graph in chosen for node in graph.document()["nodes"]} >= {
        "TF",
        "GY",
        "Se",
        "Sf",
    }
    for graph in chosen:
        hertz, decibels, phase = simulate(netlist(graph, 0.011, 1.1))[:, ::20]
        assert 10 ** (decibels / 20) * np.exp(1j * phase) == pytest.approx(
            response(graph.document(), hertz), rel=2e-3
        )


@needs_ngspice
def test_any_ids_make_a_valid_netlist():
    graph = build("Se", ("1", R, R, ("TF", 2.0, C)))
    names = ["in", "x", "r\n.end", "R\n.END", "IN", "Ω"]
    renamed = replace(
        graph,
        nodes=tuple(node._replace(id=name) for node, name in zip(graph.nodes, names, strict=True)),
        output="Ω",
    )
    assert simulate(netlist(renamed, 0.1, 1))[1] == pytest.approx(
        simulate(netlist(replace(graph, output="4"), 0.1, 1))[1]
    )


def test_a_schematic_names_every_part():
    for graph in GRAPHS[:8] + ODD:
        words = " ".join(ElementTree.fromstring(schematic(graph, "electrical")).itertext()).split()
        assert {node.id for node in graph.parts()} <= set(words)
