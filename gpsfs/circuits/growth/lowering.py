"""A grown bond graph as a circuit for nodal analysis, with a meter on its output.

What lies behind a transformer or a gyrator is *referred* to the source's side. Behind a transformer
of ratio m, every impedance Z counts as m² Z. Behind a gyrator of ratio r it counts as r² / Z, so
that the circuit there is its *dual*: capacitors and inductors, and series and parallel, swap.
"""

import math
from typing import Any

import numpy as np

from gpsfs.circuits.bondgraph.network import Kind, is_element, is_junction
from gpsfs.circuits.growth.development import Development, develop
from gpsfs.circuits.growth.tables import GraphBuffers, GrowthTables
from gpsfs.circuits.netlist.components import Law
from gpsfs.circuits.nodal.parts import NONE, Circuits
from gpsfs.gp.population import Population
from gpsfs.jit.policy import Array, helper, inlined, kernel

_METER = 0  # the places of these two parts, as `Meters` has them
_SOURCE = 1

# A graph node lies between two nets. Its impedance Z counts as scale * Z, or as scale / Z if dual.
_PORT = np.dtype(
    [("high", "i8"), ("low", "i8"), ("scale", "f8"), ("is_dual", "i8"), ("branches_left", "i8")]
)


def lowered_trees(
    development: Development, population: Population, which: Array, rounds_to_series: bool
) -> Circuits:
    """The circuits of the listed individuals. A value's column is the index of its number."""
    graph = GraphBuffers.empty(development.tables, population.largest_size())
    circuits = Circuits.empty(len(population.spans), len(graph.network) + 1)
    ports = np.empty(len(graph.network), _PORT)
    output = development.embryo.output_index()
    tables = development.tables
    _lower_all(tables, population, which, rounds_to_series, output, graph, ports, circuits)
    return circuits


def lowered_network(network: Array, output: int, columns: Array) -> Array:
    """The parts of one graph, whose node at the index `output` is its output."""
    circuits = Circuits.empty(1, len(network) + 1)
    _lower_one(network, output, columns, np.empty(len(network), _PORT), circuits)
    return circuits.parts_of(0)


@kernel
def _lower_all(
    tables: GrowthTables,
    population: Population,
    which: Array,
    rounds_to_series: bool,
    given_output: int,
    graph: GraphBuffers,
    ports: Array,
    circuits: Circuits,
) -> None:
    start = 0
    for individual in which:
        size = develop(tables, population, individual, graph, rounds_to_series)
        extent = circuits.extents[individual]
        extent.start = start
        extent.columns = population.spans[individual, 0].constants
        output = graph.index_of_given[given_output]
        _lower(graph.network[:size], output, graph.number_of, ports, circuits.parts, extent)
        start = extent.end


@kernel
def _lower_one(
    network: Array, output: int, columns: Array, ports: Array, circuits: Circuits
) -> None:
    _lower(network, output, columns, ports, circuits.parts, circuits.extents[0])


@helper
def _lower(
    network: Array, output: int, columns: Array, ports: Array, all_parts: Array, extent: Any
) -> None:
    """Write a graph's parts from `extent.start` on, and fill in its end and its number of nodes."""
    parts = all_parts[extent.start :]
    for index in range(len(network)):
        ports[index].branches_left = 0
    for node in network[1:]:
        ports[node.parent].branches_left += 1

    source = ports[0]
    source.high = 1
    source.low = 0
    source.scale = 1.0
    source.is_dual = False
    if network[0].kind == Kind.SE:
        _connect(parts[_SOURCE], Law.VOLTAGE_SOURCE.value, 1, 0)
    else:
        _connect(parts[_SOURCE], Law.CURRENT_SOURCE.value, 0, 1)
    extent.nodes = 2
    count = _SOURCE + 1

    for index in range(1, len(network)):
        node = network[index]
        port = ports[index]
        _place(network[node.parent], ports[node.parent], port, extent)
        if is_element(node.kind):
            _write_element(node, port, columns[index], parts[count])
            count += 1
        elif _is_series(node, port) and port.branches_left == 0:
            _connect(parts[count], Law.WIRE.value, port.high, port.low)
            count += 1
        if index == output:
            _write_meter(node, port, columns[index], parts[_METER])
    extent.end = extent.start + count


@inlined
def _is_series(node: Any, port: Any) -> bool:
    return bool(is_junction(node.kind) and (node.kind == Kind.J1) != (port.is_dual != 0))


@inlined
def _place(parent: Any, parents_port: Any, port: Any, extent: Any) -> None:
    """Give a node its nets, and the scale that holds for it."""
    port.high = parents_port.high
    port.low = parents_port.low
    port.scale = parents_port.scale
    port.is_dual = parents_port.is_dual
    parents_port.branches_left -= 1
    if _is_series(parent, parents_port) and parents_port.branches_left > 0:
        port.low = extent.nodes
        parents_port.high = extent.nodes  # where its next branch starts
        extent.nodes += 1
    if parent.kind == Kind.TF or parent.kind == Kind.GY:
        port.scale *= parent.value**-2 if port.is_dual else parent.value**2
    if parent.kind == Kind.GY:
        port.is_dual = 1 - port.is_dual


@inlined
def _connect(part: Any, law: int, high: int, low: int) -> None:
    part.law = law
    part.nodes[0] = high
    part.nodes[1] = low
    part.column = NONE
    part.exponent = 1.0


@inlined
def _write_element(node: Any, port: Any, column: int, part: Any) -> None:
    if node.kind == Kind.R:
        _connect(part, Law.RESISTOR.value, port.high, port.low)
        part.exponent = -1.0 if port.is_dual else 1.0
        part.value = port.scale * node.value**part.exponent
    elif (node.kind == Kind.I) != (port.is_dual != 0):
        _connect(part, Law.INDUCTOR.value, port.high, port.low)
        part.value = node.value * port.scale
    else:
        _connect(part, Law.CAPACITOR.value, port.high, port.low)
        part.value = node.value / port.scale
    part.column = column


@inlined
def _write_meter(node: Any, port: Any, column: int, meter: Any) -> None:
    """The output's effort is its voltage over √scale or, if dual, its current times √scale."""
    root = math.sqrt(port.scale)
    if port.is_dual:
        _write_element(node, port, column, meter)
        meter.value *= root if meter.law == Law.CAPACITOR else 1 / root
    else:
        _connect(meter, Law.RESISTOR.value, port.high, port.low)
        meter.value = root
    meter.is_meter = True
