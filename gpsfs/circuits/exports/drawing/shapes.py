"""What a layout is made of. Points are complex numbers, x + jy, in the units of schemdraw."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from gpsfs.circuits.netlist.netlist import Part

FONT_SIZE = 0.3
LINE_HEIGHT = 0.36
GROUND_WIDTH = 0.8
GROUND_HEIGHT = 0.3


class Box(NamedTuple):
    """A rectangle."""

    left: float
    bottom: float
    right: float
    top: float

    def shifted(self, x: float) -> "Box":
        """The same, moved to the right."""
        return Box(self.left + x, self.bottom, self.right + x, self.top)


class Wire(NamedTuple):
    """A horizontal or vertical line."""

    start: complex
    end: complex


class Symbol(NamedTuple):
    """A part, with its pins in the order of its nodes."""

    part: Part
    pins: tuple[complex, ...]
    box: Box


class Label(NamedTuple):
    """Lines of text in a box."""

    lines: tuple[str, ...]
    box: Box
    align: Literal["start", "middle", "end"]
    style: Literal["given", "chosen", "node", "output"]


@dataclass
class Layout:
    """A schematic, or a piece of one."""

    symbols: list[Symbol] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    wires: list[Wire] = field(default_factory=list)
    grounds: list[complex] = field(default_factory=list)  # the top of each
    terminals: list[complex] = field(default_factory=list)  # open circles
    dots: list[complex] = field(default_factory=list)

    def add(self, piece: "Layout", x: float) -> None:
        """Take in a piece, moved to the right."""
        for symbol in piece.symbols:
            pins = tuple(pin + x for pin in symbol.pins)
            self.symbols.append(Symbol(symbol.part, pins, symbol.box.shifted(x)))
        self.labels += [label._replace(box=label.box.shifted(x)) for label in piece.labels]
        self.wires += [Wire(wire.start + x, wire.end + x) for wire in piece.wires]
        self.grounds += [point + x for point in piece.grounds]
        self.terminals += [point + x for point in piece.terminals]

    def boxes(self) -> list[Box]:
        """The room that the symbols, labels and grounds take."""
        boxes = [symbol.box for symbol in self.symbols] + [label.box for label in self.labels]
        for point in self.grounds:
            corner = point - GROUND_WIDTH / 2
            boxes.append(box_around(corner, corner + complex(GROUND_WIDTH, -GROUND_HEIGHT)))
        return boxes


def box_around(one: complex, other: complex, margin: float = 0.0) -> Box:
    """The box with these opposite corners, widened on every side."""
    left, right = sorted((one.real, other.real))
    bottom, top = sorted((one.imag, other.imag))
    return Box(left - margin, bottom - margin, right + margin, top + margin)
