"""The order of a junction's branches, which changes no equation but decides what people build.

In a netlist or a drawing, branches follow each other from the source toward the output. A part that
came before the source's own resistance would lie inside the generator.
"""

from enum import IntEnum

from gpsfs.circuits.bondgraph.graph import BondGraph
from gpsfs.circuits.bondgraph.network import Kind


class _Place(IntEnum):
    SOURCE = 0
    ADDED_ELEMENT = 1
    ADDED_BRANCH = 2
    LOAD = 3
    OUTPUT = 4


def with_added_parts_between(graph: BondGraph, embryo: BondGraph) -> BondGraph:
    """The same graph, listed so that the embryo's parts keep their places at its two ends."""
    given = {node.id for node in embryo.nodes}
    holds_given = [node.id in given for node in graph.nodes]
    for index in range(len(graph.nodes) - 1, 0, -1):
        holds_given[graph.parents[index]] |= holds_given[index]
    toward_output = set(graph.path_to_output())
    load = _load_junction(embryo)

    def place(index: int) -> _Place:
        if index in toward_output:
            return _Place.OUTPUT
        if holds_given[index]:
            return _Place.LOAD if graph.nodes[graph.parents[index]].id == load else _Place.SOURCE
        return _Place.ADDED_ELEMENT if graph.nodes[index].kind >= Kind.R else _Place.ADDED_BRANCH

    branches = [sorted(children, key=place) for children in graph.children()]
    return BondGraph.from_branches(graph.nodes, branches, graph.output)


def _load_junction(embryo: BondGraph) -> str | None:
    """The last junction before the output, whose given parts are the load. Where there is only
    one, they belong to the source."""
    on_the_way = (embryo.nodes[index] for index in embryo.path_to_output())
    junctions = [node.id for node in on_the_way if node.kind in (Kind.J0, Kind.J1)]
    return junctions[-1] if len(junctions) > 1 else None
