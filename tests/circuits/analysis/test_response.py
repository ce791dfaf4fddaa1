"""The response and the state-space form, against the bond equations."""

import numpy as np
import pytest

from gpsfs.circuits.analysis.eigenvalues import eigenvalues
from gpsfs.circuits.analysis.state_space import state_space
from gpsfs.circuits.bondgraph.graph import GraphError
from gpsfs.circuits.bondgraph.network import Kind
from gpsfs.circuits.growth.lowering import lowered_network
from gpsfs.circuits.netlist.from_graph import GRAPH_OUTPUT, netlist_of
from gpsfs.circuits.nodal.parts import NONE, Meters
from gpsfs.circuits.nodal.response import Analyser
from tests.circuits.helpers import ODD_GRAPHS, RANDOM_GRAPHS
from tests.oracles.circuits import response, worst_relative_gap

HERTZ = np.array([0.013, 0.17, 1.9])


def lowered_response(graph, hertz):
    meters = Meters(netlist_of(graph), [GRAPH_OUTPUT])
    parts = lowered_network(graph.network(), graph.output_index(), np.full(len(graph.nodes), NONE))
    analyser = Analyser(parts, meters.terms)
    return analyser.response(meters.sums_of(GRAPH_OUTPUT), 2 * np.pi * hertz).values


def test_the_response_agrees_with_the_bond_equations():
    assert {node.kind for graph in RANDOM_GRAPHS for node in graph.nodes} >= {Kind.TF, Kind.GY}
    for graph in RANDOM_GRAPHS + ODD_GRAPHS:
        exact = response(graph.document(), HERTZ)
        assert lowered_response(graph, HERTZ) == pytest.approx(exact, rel=1e-8, abs=1e-13)


def test_the_state_space_form_has_the_graphs_eigenvalues_and_response():
    improper = 0
    for graph in RANDOM_GRAPHS + ODD_GRAPHS:
        try:
            a, b, c, d = state_space(graph)
        except GraphError:  # then the gain has to rise by 20 dB in a decade
            improper += 1
            low, high = abs(lowered_response(graph, np.array([1e7, 1e8])))
            assert 20 * np.log10(high / low) > 19
            continue

        found = []
        for s in 2j * np.pi * HERTZ:
            states = np.linalg.solve(s * np.eye(len(a)) - a, b)
            found.append((c @ states + d).item())
        assert found == pytest.approx(response(graph.document(), HERTZ), rel=1e-7, abs=1e-13)

        # Both are shifted, since a relative gap means nothing at 0.
        _, values = eigenvalues(graph.network())
        assert worst_relative_gap(np.linalg.eigvals(a) - 1, values - 1) < 1e-6
    assert improper < 30
