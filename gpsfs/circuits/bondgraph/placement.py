"""The order of a junction's branches, which changes no equation but decides what people build.

In a netlist or a drawing, branches follow each other from the source toward the output. A part that
came before the source's own resistance would lie inside the generator. So the parts that a tree has
*added* go between those that the embryo has *given*.
"""

from enum import IntEnum

from gpsfs.circuits.bondgraph.graph import BondGraph
from gpsfs.circuits.bondgraph.network import is_element, is_junction


class _Place(IntEnum):
    """Where a branch comes among those of its junction."""

    SOURCE = 0  # it has given parts that belong to the source
    ADDED_ELEMENT = 1
    ADDED_BRANCH = 2
    LOAD = 3  # it has given parts that belong to the load
    OUTPUT = 4  # it leads to the output


def with_added_parts_between(graph: BondGraph, embryo: BondGraph) -> BondGraph:
    """The same graph, listed so that the embryo's parts keep their places at its two ends."""
    leads_to_given = _leads_to_given(graph, embryo)
    toward_output = set(graph.path_to_output())
    load_junction = _load_junction(embryo)

    def place(index: int) -> _Place:
        if index in toward_output:
            return _Place.OUTPUT
        if leads_to_given[index]:
            parent = graph.nodes[graph.parents[index]]
            return _Place.LOAD if parent.id == load_junction else _Place.SOURCE
        if is_element(graph.nodes[index].kind):
            return _Place.ADDED_ELEMENT
        return _Place.ADDED_BRANCH

    branches = [sorted(children, key=place) for children in graph.children()]
    return BondGraph.from_branches(graph.nodes, branches, graph.output)


def _leads_to_given(graph: BondGraph, embryo: BondGraph) -> list[bool]:
    """For each node, whether it or a node beyond it belongs to the embryo."""
    given = {node.id for node in embryo.nodes}
    leads_to_given = [node.id in given for node in graph.nodes]
    for index in range(len(graph.nodes) - 1, 0, -1):
        if leads_to_given[index]:
            leads_to_given[graph.parents[index]] = True
    return leads_to_given


def _load_junction(embryo: BondGraph) -> str | None:
    """The id of the last junction before the output, whose given parts are the load.

    Where only one junction lies on the way, its parts belong to the source, and this is None.
    """
    on_the_way = [embryo.nodes[index] for index in embryo.path_to_output()]
    junctions = [node.id for node in on_the_way if is_junction(node.kind)]
    return junctions[-1] if len(junctions) > 1 else None
