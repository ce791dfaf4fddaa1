"""A bond graph as a circuit diagram: a ladder from the source toward the output.

On the way to the output, the branches of a 1-junction lie along the top rail, and those of a
0-junction hang down to the bottom rail. Each branch is drawn as a block, whose own branches follow
each other in series or lie side by side in parallel. What lies behind a transformer or a gyrator is
drawn as a further ladder below.

Positions and directions are complex numbers, x + jy, in the units of schemdraw.
"""

from typing import Any, NamedTuple

import schemdraw
from schemdraw import elements

from gpsfs.circuits.bondgraph.graph import BondGraph, GraphError
from gpsfs.circuits.bondgraph.network import Kind, is_element, is_junction, is_source, is_two_port
from gpsfs.circuits.exports.parts import show_value

MAX_NODES = 300

_SYMBOL_LENGTH = 3.0
_SYMBOL_BREADTH = 3.3  # with its label
_LEAD = 0.5  # the wire before and after parallel branches
_FEED_LEAD = 1  # the wire after a ladder's source
_LADDER_GAP = 4.5
_SHORTEST_WIRE = 1e-9  # anything less is rounding

_RIGHT = 1 + 0j
_DOWN = -1j
_QUARTER_TURN = 1j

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

    drawing = _LadderDrawing(graph, domain)
    top = 0.0
    for index, node in enumerate(graph.nodes):
        if is_source(node.kind) or is_two_port(node.kind):
            bottom = drawing.draw_ladder(index, top)
            top = bottom - _LADDER_GAP
    return drawing.svg()


class _BlockSize(NamedTuple):
    length: float  # from one terminal to the other
    breadth: float  # how far it spreads to one side of that line


class _Rung(NamedTuple):
    """A block of a ladder, which lies in its top rail or between its two rails."""

    node: int
    is_series: bool
    size: _BlockSize


class _LadderDrawing:
    """A schemdraw drawing, to which the ladders of one graph are added."""

    def __init__(self, graph: BondGraph, domain: str) -> None:
        self._graph = graph
        self._domain = domain
        self._branches = graph.branches_toward_output()
        self._drawing = schemdraw.Drawing(
            canvas="svg", show=False, fontsize=11, bgcolor="white", margin=0.8
        )

    def svg(self) -> str:
        """All that has been drawn."""
        return str(self._drawing.get_imagedata("svg").decode()) + "\n"

    def draw_ladder(self, feed: int, top: float) -> float:
        """Draw a source, or a two-port's far side, and all that it feeds, below the height `top`.

        Returns the height of the bottom rail.
        """
        rungs = self._rungs(feed)
        # Blocks in the top rail spread upward, so the ladder moves down to make room for them.
        overhangs = [rung.size.breadth - _SYMBOL_BREADTH for rung in rungs if rung.is_series]
        top -= max(overhangs, default=0)
        height = max(rung.size.length for rung in rungs if not rung.is_series)
        start = complex(0, top)
        drop = _DOWN * height

        self._draw_symbol(feed, start + drop, start, is_feed=True)
        here = self._draw_wire(start, start + _FEED_LEAD)
        for rung in rungs:
            if rung.is_series:
                here = self._draw_block(rung.node, here, _RIGHT, rung.size.length)
                continue
            rail_goes_on = rung is not rungs[-1]
            here = self._draw_wire(here, here + _LEAD, has_dot=rail_goes_on)
            foot = self._draw_block(rung.node, here, _DOWN, height)
            self._draw_wire(foot, here + drop, has_dot=rail_goes_on)
            if rail_goes_on:
                here = self._draw_wire(here, here + rung.size.breadth - _LEAD)
        self._draw_wire(start + drop, here + drop)
        return top - height

    def _rungs(self, feed: int) -> list[_Rung]:
        """The blocks of a ladder from left to right. It follows each junction's last branch."""
        rungs = []
        node = self._branches[feed][0]
        while self._inner(node):
            *side_branches, onward = self._inner(node)
            is_series = self._graph.nodes[node].kind == Kind.J1
            rungs += [_Rung(branch, is_series, self._size(branch)) for branch in side_branches]
            node = onward
        rungs.append(_Rung(node, is_series=False, size=self._size(node)))
        return rungs

    def _inner(self, index: int) -> list[int]:
        """The branches within a block. A two-port has none, since its far side is a new ladder."""
        return self._branches[index] if is_junction(self._graph.nodes[index].kind) else []

    def _size(self, index: int) -> _BlockSize:
        sizes = [self._size(branch) for branch in self._inner(index)]
        if not sizes:
            return _BlockSize(_SYMBOL_LENGTH, _SYMBOL_BREADTH)

        lengths = [size.length for size in sizes]
        breadths = [size.breadth for size in sizes]
        if self._graph.nodes[index].kind == Kind.J1:
            return _BlockSize(sum(lengths), max(breadths))
        return _BlockSize(max(lengths) + 2 * _LEAD, sum(breadths))

    def _draw_block(self, index: int, start: complex, along: complex, length: float) -> complex:
        """Draw a node and its branches, stretched to a length in a direction. Returns its end."""
        end = start + along * length
        if not self._inner(index):
            self._draw_symbol(index, start, end)
        elif self._graph.nodes[index].kind == Kind.J1:
            self._draw_in_series(index, start, along, length)
        else:
            self._draw_in_parallel(index, start, along, length)
        return end

    def _draw_in_series(self, index: int, start: complex, along: complex, length: float) -> None:
        least_length = self._size(index).length
        for branch in self._inner(index):
            stretched = self._size(branch).length * length / least_length
            start = self._draw_block(branch, start, along, stretched)

    def _draw_in_parallel(self, index: int, start: complex, along: complex, length: float) -> None:
        end = start + along * length
        near = self._draw_wire(start, start + along * _LEAD, has_dot=True)
        far = self._draw_wire(end, end - along * _LEAD, has_dot=True)
        inner_length = length - 2 * _LEAD

        *others, last = self._inner(index)
        for branch in others:
            self._draw_block(branch, near, along, inner_length)
            aside = along * _QUARTER_TURN * self._size(branch).breadth
            wires_go_on = branch != others[-1]
            near = self._draw_wire(near, near + aside, has_dot=wires_go_on)
            far = self._draw_wire(far, far + aside, has_dot=wires_go_on)
        self._draw_block(last, near, along, inner_length)

    def _draw_wire(self, start: complex, end: complex, has_dot: bool = False) -> complex:
        """Draw a wire, with a dot at its end where three wires meet. Returns that end."""
        if abs(end - start) > _SHORTEST_WIRE:
            self._drawing.add(elements.Line().endpoints(_xy(start), _xy(end)))
        if has_dot:
            self._drawing.add(elements.Dot().at(_xy(end)))
        return end

    def _draw_symbol(self, index: int, start: complex, end: complex, is_feed: bool = False) -> None:
        kind = self._graph.nodes[index].kind
        if kind == Kind.J0:  # without branches, it is an open circuit
            return
        if kind == Kind.J1:  # and this is a short
            self._draw_wire(start, end)
            return

        hangs_down = start.real == end.real and not is_feed
        symbol = _SYMBOLS[kind]().endpoints(_xy(start), _xy(end))
        label = self._label(index, is_feed)
        self._drawing.add(symbol.label(label, loc="bottom" if hangs_down else "top"))

    def _label(self, index: int, is_feed: bool) -> str:
        node = self._graph.nodes[index]
        lines = [f"{node.id} (output)" if node.id == self._graph.output else node.id]
        if is_two_port(node.kind):
            laws = _FAR_SIDE_LAWS if is_feed else _NEAR_SIDE_LAWS
            lines.append(laws[node.kind].format(f"{node.value:.4g}"))
        elif is_element(node.kind):
            lines.append(show_value(node, self._domain))
        return "\n".join(lines)


def _xy(position: complex) -> tuple[float, float]:
    return position.real, position.imag
