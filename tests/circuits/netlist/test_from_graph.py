"""The netlist of a bond graph. Its response is checked in ngspice, with the exports."""

from dataclasses import replace

from gpsfs.circuits.netlist.from_graph import netlist_of
from tests.circuits.helpers import RANDOM_GRAPHS, C, R
from tests.oracles.random_graphs import build


def test_the_parts_run_from_the_source_to_the_output():
    graph = replace(build("Se", ("1", R, ("TF", 3.0, C))), output="3")
    assert [(part.name, *part.nodes, part.value) for part in netlist_of(graph).parts] == [
        ("Vin", "in", "0", 1),
        ("R_1", "in", "n1", 2),
        ("TF_2", "n1", "0", "out", "0", 3),
        ("C_3", "out", "0", 0.25),
    ]


def test_names_are_distinct_and_start_with_their_letters():
    for graph in RANDOM_GRAPHS:
        parts = netlist_of(graph).parts
        assert len({part.name.lower() for part in parts}) == len(parts) > len(graph.parts())
        assert all(part.name.upper().startswith(part.component.letter) for part in parts)
