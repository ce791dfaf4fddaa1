"""A design in the forms that other tools open. The drawing libraries are imported on use."""

import json
from typing import Any

from gpsfs.bondgraph.graph import SYMBOLS, BondGraph
from gpsfs.drawing import ROOT, Diagram


def bond_graph_diagram(graph: BondGraph) -> Diagram:
    labels = [
        SYMBOLS[kind]
        if value is None
        else f"{SYMBOLS[kind]}: {name} = {value:.4g}" + " (output)" * (name == graph.output)
        for name, kind, value in graph.nodes
    ]
    return Diagram(labels, [ROOT, *graph.parents[1:]], has_half_arrows=True)


def state_space_json(graph: BondGraph) -> str:
    from gpsfs.bondgraph.statespace import state_space

    return one_item_a_line(
        {name: matrix.tolist() for name, matrix in state_space(graph)._asdict().items()}
    )


def schematic_svg(graph: BondGraph, domain: str) -> str:
    from gpsfs.bondgraph.schematic import schematic

    return schematic(graph, domain)


def one_item_a_line(document: dict[str, Any]) -> str:
    def show(value: Any) -> str:
        if isinstance(value, list) and value:
            return "[\n    " + ",\n    ".join(map(json.dumps, value)) + "\n  ]"
        return json.dumps(value)

    return (
        "{\n"
        + ",\n".join(f'  "{name}": {show(value)}' for name, value in document.items())
        + "\n}\n"
    )
