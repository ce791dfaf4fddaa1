"""The netlist, the schematic and the outline of any graph."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from gpsfs.circuits.bondgraph.network import Kind
from gpsfs.circuits.exports.outline import outline
from gpsfs.circuits.exports.schematic import schematic
from gpsfs.circuits.exports.spice import Sweep, spice_netlist
from gpsfs.circuits.netlist.from_graph import GRAPH_OUTPUT, netlist_of
from tests.circuits.helpers import ODD_GRAPHS, RANDOM_GRAPHS, C, L, R, needs_ngspice, simulate
from tests.oracles.circuits import response
from tests.oracles.random_graphs import build


def netlist(graph, *hertz):
    return spice_netlist(netlist_of(graph), [GRAPH_OUTPUT], Sweep(*hertz))


@needs_ngspice
def test_ngspice_reproduces_the_response():
    graphs = RANDOM_GRAPHS[:70] + ODD_GRAPHS
    driven = [graph for graph in graphs if abs(response(graph.document(), [0.1])) > 1e-9]
    kinds = {node.kind for graph in driven for node in graph.nodes}
    assert kinds >= {Kind.TF, Kind.GY, Kind.SE, Kind.SF}

    for graph in driven:
        hertz, decibels, phase = simulate(netlist(graph, 0.011, 1.1))[:, ::20]
        simulated = 10 ** (decibels / 20) * np.exp(1j * phase)
        assert simulated == pytest.approx(response(graph.document(), hertz), rel=2e-3)


@needs_ngspice
def test_any_ids_make_a_valid_netlist():
    graph = replace(build("Se", ("1", R, R, ("TF", 2.0, C))), output="4")
    names = ["in", "x", "r\n.end", "R\n.END", "IN", "Ω"]
    nodes = tuple(node._replace(id=name) for node, name in zip(graph.nodes, names, strict=True))
    renamed = replace(graph, nodes=nodes, output="Ω")

    _, expected, _ = simulate(netlist(graph, 0.1, 1))
    _, decibels, _ = simulate(netlist(renamed, 0.1, 1))
    assert decibels == pytest.approx(expected)


def test_a_schematic_names_every_part():
    for graph in RANDOM_GRAPHS[:8] + ODD_GRAPHS:
        words = " ".join(ElementTree.fromstring(schematic(graph, "electrical")).itertext()).split()
        assert {node.id for node in graph.parts()} <= set(words)


def test_the_outline_leaves_out_junctions_that_merge_or_only_pass_power():
    nested = build("Se", ("1", R, ("0", ("1", L, ("0", C, ("0", R))))))
    flat = build("Se", ("1", R, L, ("0", C, R)))

    def without_ids(graph):
        return [re.sub(r":\d+", "", line) for line in outline(graph, "electrical")]

    assert without_ids(nested) == without_ids(flat)
    assert len(without_ids(flat)) == 3
