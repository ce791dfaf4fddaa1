"""A bond graph as a diagram, with a half arrow for each bond."""

from gpsfs.circuits.bondgraph.graph import SYMBOLS, BondGraph
from gpsfs.presentation.drawing import NO_PARENT, Diagram


def bond_graph_diagram(graph: BondGraph) -> Diagram:
    """The diagram to write as DOT or SVG. A part is labelled with its id and its value."""
    labels = []
    for node in graph.nodes:
        label = SYMBOLS[node.kind]
        if node.value is not None:
            label += f": {node.id} = {node.value:.4g}"
        if node.id == graph.output:
            label += " (output)"
        labels.append(label)
    return Diagram(labels, [NO_PARENT, *graph.parents[1:]], has_half_arrows=True)
