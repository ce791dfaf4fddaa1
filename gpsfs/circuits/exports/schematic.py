"""A bond graph as a circuit diagram: a ladder from the source toward the output.

On the way to the output, the branches of a 1-junction lie along the top rail, and those of a
0-junction hang down to the bottom rail. Each branch is drawn as a block, whose own branches follow
each other in series or lie side by side in parallel. What lies behind a transformer or a gyrator is
drawn as a further ladder below.
"""

from typing import Any

from schemdraw import elements

from gpsfs.circuits.bondgraph.graph import BondGraph, GraphError
from gpsfs.circuits.bondgraph.network import Kind, is_element, is_junction, is_source, is_two_port
from gpsfs.circuits.exports.blocks import Block, BlockDrawing
from gpsfs.circuits.exports.ladder import Rung, draw_ladder
from gpsfs.circuits.exports.parts import show_value

MAX_NODES = 300

_LADDER_GAP = 4.5

_SYMBOLS: dict[Kind, Any] = {
    Kind.SE: elements.SourceV,
    Kind.SF: elements.SourceI,
    Kind.TF: elements.RBox,
    Kind.GY: elements.RBox,
    Kind.R: elements.Resistor,
    Kind.C: elements.Capacitor,
    Kind.I: elements.Inductor,
}
# The labels of a two-port's two sides, in which e is an effort and f a flow. Its value fills {}.
_NEAR_SIDE_LAWS = {
    Kind.TF: "transformer, side 1\ne1 = {} e2",
    Kind.GY: "gyrator, side 1\ne1 = {} f2",
}
_FAR_SIDE_LAWS = {
    Kind.TF: "transformer, side 2\nf2 = {} f1",
    Kind.GY: "gyrator, side 2\ne2 = {} f1",
}


def schematic(graph: BondGraph, domain: str) -> str:
    """The diagram as SVG, with values in the domain's units. Raises `GraphError` if too large."""
    if len(graph.nodes) > MAX_NODES:
        raise GraphError(f"a schematic is drawn for up to {MAX_NODES} nodes")

    drawing = BlockDrawing()
    blocks = _GraphBlocks(graph, domain)
    top = 0.0
    for index, node in enumerate(graph.nodes):
        if is_source(node.kind) or is_two_port(node.kind):
            feed = blocks.symbol(index, is_feed=True)
            top = draw_ladder(drawing, feed, blocks.rungs(index), top) - _LADDER_GAP
    return drawing.svg()


class _GraphBlocks:
    """The nodes of one graph as blocks."""

    def __init__(self, graph: BondGraph, domain: str) -> None:
        self._graph = graph
        self._domain = domain
        self._branches = graph.branches_toward_output()

    def rungs(self, feed: int) -> list[Rung]:
        """The blocks of a ladder from left to right. It follows each junction's last branch."""
        rungs = []
        node = self._branches[feed][0]
        while self._inner(node):
            *side_branches, onward = self._inner(node)
            is_series = self._graph.nodes[node].kind == Kind.J1
            rungs += [Rung(self._block(branch), is_series) for branch in side_branches]
            node = onward
        rungs.append(Rung(self._block(node), is_series=False))
        return rungs

    def symbol(self, index: int, is_feed: bool = False) -> Block:
        """A node that is no junction. A two-port is a feed on its far side."""
        node = self._graph.nodes[index]
        lines = [f"{node.id} (output)" if node.id == self._graph.output else node.id]
        if is_two_port(node.kind):
            laws = _FAR_SIDE_LAWS if is_feed else _NEAR_SIDE_LAWS
            lines.append(laws[node.kind].format(f"{node.value:.4g}"))
        elif is_element(node.kind):
            lines.append(show_value(node, self._domain))
        return Block(_SYMBOLS[node.kind], "\n".join(lines))

    def _block(self, index: int) -> Block:
        kind = self._graph.nodes[index].kind
        if not is_junction(kind):
            return self.symbol(index)
        members = [self._block(branch) for branch in self._inner(index)]
        return Block(members=tuple(members), is_parallel=kind == Kind.J0)

    def _inner(self, index: int) -> list[int]:
        """The branches within a block. A two-port has none, since its far side is a new ladder."""
        return self._branches[index] if is_junction(self._graph.nodes[index].kind) else []
