"""A bond graph as a circuit diagram: a ladder from the source toward the output.

What lies behind a transformer or a gyrator is drawn as a further ladder below.
"""

from typing import Any

import schemdraw
from schemdraw import elements

from gpsfs.circuits.bondgraph.graph import BondGraph, GraphError
from gpsfs.circuits.bondgraph.network import Kind
from gpsfs.circuits.bondgraph.parts import show_value

MAX_NODES = 300
_LENGTH, _BREADTH, _LEAD = 3.0, 3.3, 0.5
_SYMBOLS = {Kind.R: elements.Resistor, Kind.C: elements.Capacitor, Kind.I: elements.Inductor}
_LAWS = {  # of the near side and the far side
    Kind.TF: ("transformer, side 1\ne1 = {} e2", "transformer, side 2\nf2 = {} f1"),
    Kind.GY: ("gyrator, side 1\ne1 = {} f2", "gyrator, side 2\ne2 = {} f1"),
}
_ACROSS, _DOWN = 1 + 0j, -1j


def schematic(graph: BondGraph, domain: str) -> str:
    if len(graph.nodes) > MAX_NODES:
        raise GraphError(f"a schematic is drawn for up to {MAX_NODES} nodes")
    sheet = _Sheet(graph, domain)
    top = 0.0
    for index, node in enumerate(graph.nodes):
        if node.kind in (Kind.SE, Kind.SF, Kind.TF, Kind.GY):
            top = sheet.ladder(index, top) - 4.5
    return str(sheet.drawing.get_imagedata("svg").decode()) + "\n"


class _Sheet:
    """Positions are complex numbers. A block lies along a direction, and spreads to one side."""

    def __init__(self, graph: BondGraph, domain: str) -> None:
        self._graph, self._domain, self._branches = graph, domain, graph.branches_toward_output()
        self.drawing = schemdraw.Drawing(
            canvas="svg", show=False, fontsize=11, bgcolor="white", margin=0.8
        )

    def _inner(self, index: int) -> list[int]:
        return self._branches[index] if self._graph.nodes[index].kind in (Kind.J0, Kind.J1) else []

    def _size(self, index: int) -> tuple[float, float]:
        if not self._inner(index):
            return _LENGTH, _BREADTH
        lengths, breadths = zip(*map(self._size, self._inner(index)), strict=True)
        if self._graph.nodes[index].kind == Kind.J1:
            return sum(lengths), max(breadths)
        return max(lengths) + 2 * _LEAD, sum(breadths)

    def ladder(self, feed: int, top: float) -> float:
        """Returns the height of its bottom rail."""
        steps, last = list[tuple[int, bool]](), self._branches[feed][0]
        while inner := self._inner(last):
            steps += [(branch, self._graph.nodes[last].kind == Kind.J1) for branch in inner[:-1]]
            last = inner[-1]
        steps.append((last, False))
        top -= max(
            (self._size(index)[1] - _BREADTH for index, is_series in steps if is_series), default=0
        )
        height = max(self._size(index)[0] for index, is_series in steps if not is_series)
        start, drop = complex(0, top), _DOWN * height
        self._symbol(feed, start + drop, start, is_feed=True)
        here = self._wire(start, start + 1)
        for index, is_series in steps:
            length, breadth = self._size(index)
            if is_series:
                here = self._block(index, here, _ACROSS, length)
                continue
            here = self._wire(here, here + _LEAD, is_joint=index != last)
            self._wire(self._block(index, here, _DOWN, height), here + drop, is_joint=index != last)
            here = here if index == last else self._wire(here, here + breadth - _LEAD)
        self._wire(start + drop, here + drop)
        return top - height

    def _block(self, index: int, start: complex, along: complex, length: float) -> complex:
        end, inner = start + along * length, self._inner(index)
        if not inner:
            self._symbol(index, start, end)
        elif self._graph.nodes[index].kind == Kind.J1:
            for branch in inner:
                start = self._block(
                    branch, start, along, self._size(branch)[0] * length / self._size(index)[0]
                )
        else:
            near = self._wire(start, start + along * _LEAD, is_joint=True)
            far = self._wire(end, end - along * _LEAD, is_joint=True)
            for branch in inner:
                self._block(branch, near, along, length - 2 * _LEAD)
                if branch != inner[-1]:
                    aside = along * 1j * self._size(branch)[1]
                    near, far = (
                        self._wire(each, each + aside, branch != inner[-2]) for each in (near, far)
                    )
        return end

    def _wire(self, start: complex, end: complex, is_joint: bool = False) -> complex:
        if abs(end - start) > 1e-9:
            self.drawing.add(
                elements.Line().endpoints((start.real, start.imag), (end.real, end.imag))
            )
        if is_joint:
            self.drawing.add(elements.Dot().at((end.real, end.imag)))
        return end

    def _symbol(self, index: int, start: complex, end: complex, is_feed: bool = False) -> None:
        node = self._graph.nodes[index]
        if node.kind in (Kind.J0, Kind.J1):  # with one bond: an open circuit, or a short
            self._wire(start, end if node.kind == Kind.J1 else start)
            return
        sources = {Kind.SE: elements.SourceV, Kind.SF: elements.SourceI}
        symbol: Any = (_SYMBOLS | sources).get(node.kind, elements.RBox)
        lines = [node.id + " (output)" * (node.id == self._graph.output)]
        if node.kind in _LAWS:
            lines.append(_LAWS[node.kind][is_feed].format(f"{node.value:.4g}"))
        elif node.kind >= Kind.R:
            lines.append(show_value(node, self._domain))
        is_upright = start.real == end.real and not is_feed
        part = symbol().endpoints((start.real, start.imag), (end.real, end.imag))
        self.drawing.add(part.label("\n".join(lines), loc="bottom" if is_upright else "top"))
