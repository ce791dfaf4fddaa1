"""Drawing blocks of two terminals, whose members follow each other or lie side by side.

Positions and directions are complex numbers, x + jy, in the units of schemdraw.
"""

from typing import Any, NamedTuple

import schemdraw
from schemdraw import elements

SYMBOL_LENGTH = 3.0
SYMBOL_BREADTH = 3.3  # with its label
LEAD = 0.5  # the wire before and after parallel members
RIGHT = 1 + 0j
DOWN = -1j

_QUARTER_TURN = 1j
_SHORTEST_WIRE = 1e-9  # anything less is rounding


class BlockSize(NamedTuple):
    """The room that a block takes."""

    length: float  # from one terminal to the other
    breadth: float  # how far it spreads to one side of that line


class Block(NamedTuple):
    """One symbol, or a group of members. With neither, it is a wire or, in parallel, a gap."""

    symbol: Any = None  # a class of schemdraw's elements
    label: str = ""
    members: tuple["Block", ...] = ()
    is_parallel: bool = False

    def size(self) -> BlockSize:
        """The least room that it needs."""
        sizes = [member.size() for member in self.members]
        if not sizes:
            return BlockSize(SYMBOL_LENGTH, SYMBOL_BREADTH)

        lengths = [size.length for size in sizes]
        breadths = [size.breadth for size in sizes]
        if self.is_parallel:
            return BlockSize(max(lengths) + 2 * LEAD, sum(breadths))
        return BlockSize(sum(lengths), max(breadths))


class BlockDrawing:
    """A schemdraw drawing, to which blocks and wires are added."""

    def __init__(self) -> None:
        self._drawing = schemdraw.Drawing(
            canvas="svg", show=False, fontsize=11, bgcolor="white", margin=0.8
        )

    def svg(self) -> str:
        """All that has been drawn."""
        return str(self._drawing.get_imagedata("svg").decode()) + "\n"

    def draw_block(self, block: Block, start: complex, along: complex, length: float) -> complex:
        """Draw a block, stretched to a length in a direction. Returns its end."""
        end = start + along * length
        if block.symbol is not None:
            symbol = block.symbol().endpoints(_xy(start), _xy(end))
            self._drawing.add(symbol.label(block.label, loc="bottom" if along == DOWN else "top"))
        elif block.members and block.is_parallel:
            self._draw_in_parallel(block, start, along, length)
        elif block.members:
            self._draw_in_series(block, start, along, length)
        elif not block.is_parallel:
            self.draw_wire(start, end)
        return end

    def draw_wire(self, start: complex, end: complex, has_dot: bool = False) -> complex:
        """Draw a wire, with a dot at its end where three wires meet. Returns that end."""
        if abs(end - start) > _SHORTEST_WIRE:
            self._drawing.add(elements.Line().endpoints(_xy(start), _xy(end)))
        if has_dot:
            self._drawing.add(elements.Dot().at(_xy(end)))
        return end

    def draw_terminal(self, position: complex) -> None:
        """Draw an open dot."""
        self._drawing.add(elements.Dot(open=True).at(_xy(position)))

    def _draw_in_series(self, block: Block, start: complex, along: complex, length: float) -> None:
        least_length = block.size().length
        for member in block.members:
            stretched = member.size().length * length / least_length
            start = self.draw_block(member, start, along, stretched)

    def _draw_in_parallel(
        self, block: Block, start: complex, along: complex, length: float
    ) -> None:
        end = start + along * length
        near = self.draw_wire(start, start + along * LEAD, has_dot=True)
        far = self.draw_wire(end, end - along * LEAD, has_dot=True)
        inner_length = length - 2 * LEAD

        *others, last = block.members
        for number, member in enumerate(others, start=1):
            self.draw_block(member, near, along, inner_length)
            aside = along * _QUARTER_TURN * member.size().breadth
            wires_go_on = number < len(others)
            near = self.draw_wire(near, near + aside, has_dot=wires_go_on)
            far = self.draw_wire(far, far + aside, has_dot=wires_go_on)
        self.draw_block(last, near, along, inner_length)


def _xy(position: complex) -> tuple[float, float]:
    return position.real, position.imag
