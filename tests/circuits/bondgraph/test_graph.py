"""Graphs and design files that are refused."""

import pytest

import gpsfs
from gpsfs.circuits.bondgraph.graph import BondGraph, GraphError, Node
from gpsfs.circuits.bondgraph.network import Kind
from tests.support import EIG10, write


@pytest.mark.parametrize(
    ("kinds", "bonds", "cause"),
    [
        ("SE J0 J1", ["01", "12", "21"], "loop"),
        ("SE J0 J1", ["01"], "not connected"),
        ("SE J0 SF", ["01", "12"], "exactly one source"),
        ("SE R J0", ["01", "12"], "has 2 bonds"),
        ("SE TF", ["01"], "takes 2"),
        ("SE J0", ["01"], "must be an R"),
        ("SE R", ["05"], "no node named"),
    ],
)
def test_ill_formed_graphs_are_refused(kinds, bonds, cause):
    nodes = [Node(str(number), Kind[kind], 1.0) for number, kind in enumerate(kinds.split())]
    with pytest.raises(GraphError, match=cause):
        BondGraph.connect(nodes, list(map(tuple, bonds)), "1")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{", "not valid JSON"), ('{"nodes": []}', "bonds: required"), ("[]", "expected keys")],
)
def test_bad_design_files_are_refused(text, cause):
    with pytest.raises(gpsfs.InputError, match=cause):
        gpsfs.evaluate(EIG10, design=write("design.json", text))
