"""A design in the forms that other tools open. The drawing libraries are imported on use."""

from gpsfs.circuits.bondgraph.graph import SYMBOLS, BondGraph
from gpsfs.presentation.drawing import ROOT, Diagram
from gpsfs.presentation.json_text import to_json


def bond_graph_diagram(graph: BondGraph) -> Diagram:
    labels = [
        SYMBOLS[kind]
        if value is None
        else f"{SYMBOLS[kind]}: {name} = {value:.4g}" + " (output)" * (name == graph.output)
        for name, kind, value in graph.nodes
    ]
    return Diagram(labels, [ROOT, *graph.parents[1:]], has_half_arrows=True)


def state_space_json(graph: BondGraph) -> str:
    from gpsfs.circuits.bondgraph.statespace import state_space

    matrices = state_space(graph)._asdict()
    return to_json(matrices, unfold=list)


def schematic_svg(graph: BondGraph, domain: str) -> str:
    from gpsfs.circuits.bondgraph.schematic import schematic

    return schematic(graph, domain)
