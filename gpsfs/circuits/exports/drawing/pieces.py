"""Branches and devices, with their captions. They stay within the room that `tracks.py` allows."""

from typing import Literal

from gpsfs.circuits.exports.drawing.branches import Branch
from gpsfs.circuits.exports.drawing.captions import caption, text_width
from gpsfs.circuits.exports.drawing.compaction import snap
from gpsfs.circuits.exports.drawing.shapes import (
    LINE_HEIGHT,
    Box,
    Label,
    Layout,
    Symbol,
    Wire,
    box_around,
)
from gpsfs.circuits.exports.drawing.tracks import device_pins, upright_length
from gpsfs.circuits.netlist.netlist import GROUND, Part, Role

STEP = 0.5  # of the tracks' heights

_SYMBOL_LENGTH = 1.25
_UPRIGHT_PITCH = 4 * STEP
_OPAMP_WIDTH = 1.75
_TWO_PORT_WIDTH = 2.25


def level_branch(branch: Branch, y: float) -> Layout:
    """A branch from x = 0 to the right. Its first wire starts it, and its last one ends it."""
    piece = Layout()
    here = 1j * y
    for node, part in zip(branch.nodes, branch.parts, strict=False):
        if piece.symbols:
            label = node_label(node, here, is_output=False)
            piece.labels.append(label)
            piece.wires.append(Wire(here, complex(snap(label.box.right + 0.1), y)))
            here = piece.wires[-1].end
        lead = snap(max(text_width(caption(part)) - _SYMBOL_LENGTH, 0.25) / 2)
        start = here + lead
        end = start + _SYMBOL_LENGTH
        piece.symbols.append(_symbol(part, node, start, end))
        piece.wires += [Wire(here, start), Wire(end, end + lead)]
        above = complex((start + end).real / 2, piece.symbols[-1].box.top + 0.03)
        piece.labels.append(_caption(part, above + 0.5j * _text_height(part), "middle"))
        here = end + lead
    return piece


def add_shunts(piece: Layout, shunts: list[Branch], foot: complex) -> float:
    """Hang branches side by side from a rail that starts at `foot`. Returns the rail's length."""
    top = foot
    for number, shunt in enumerate(shunts):
        if number:
            top = complex(snap(max(box.right for box in piece.boxes()) + 0.8), foot.imag)
            piece.wires.append(Wire(foot, top))
        bottom = top - 1j * STEP * upright_length([shunt])
        add_upright(piece, shunt, top, bottom, has_left_caption=number == 0)
        if shunt.parts and is_mass(shunt.parts[-1]):
            piece.wires.pop()  # a mass moves against the frame without touching it
        else:
            piece.grounds.append(bottom)
    return (top - foot).real


def add_upright(
    piece: Layout, branch: Branch, top: complex, bottom: complex, has_left_caption: bool = False
) -> None:
    """Add a vertical branch, with the wire to `bottom` last. Only a source's caption goes left."""
    here = top
    for number, part in enumerate(branch.parts):
        middle = top - 1j * (_UPRIGHT_PITCH * number + 1.25)
        start = middle + 0.5j * _SYMBOL_LENGTH
        if number:
            piece.labels.append(node_label(branch.nodes[number], start + 0.125j, is_output=False))
        piece.wires.append(Wire(here, start))
        here = middle - 0.5j * _SYMBOL_LENGTH
        piece.symbols.append(_symbol(part, branch.nodes[number], start, here))
        aside = _half_breadth(part) + 0.12
        if has_left_caption and part.component.is_source:
            piece.labels.append(_caption(part, middle - aside, "end"))
        else:
            piece.labels.append(_caption(part, middle + aside, "start"))
    piece.wires.append(Wire(here, bottom))


def device(part: Part, y: float, is_flipped: bool) -> Layout:
    """An op-amp or a two-port, with a ground at each pin that has one."""
    is_opamp = len(part.nodes) == 3
    corner = complex(_OPAMP_WIDTH / 2, 1.0) if is_opamp else complex(_TWO_PORT_WIDTH / 2, 1.35)
    middle = 1j * y
    piece = Layout()
    points = []
    for node, pin in zip(part.nodes, device_pins(part, is_flipped), strict=True):
        point = middle + complex(pin.side * corner.real, STEP * pin.rise)
        points.append(point)
        if node == GROUND:
            bend = point + pin.side * 0.625
            piece.wires += [Wire(point, bend), Wire(bend, bend - 0.25j)]
            piece.grounds.append(bend - 0.25j)
        else:
            piece.wires.append(Wire(point, point + pin.side * 0.25))
    piece.symbols.append(Symbol(part, tuple(points), box_around(middle - corner, middle + corner)))
    bottom = min(box.bottom for box in piece.boxes()) - 0.05
    piece.labels.append(_caption(part, 1j * (bottom - _text_height(part) / 2), "middle"))
    return piece


def node_label(node: str, point: complex, is_output: bool) -> Label:
    """A node's name, above and to the right of a point on its wire."""
    corner = point + complex(0.12, 0.12)
    boldness = 1.15 if is_output else 1.0
    box = box_around(corner, corner + complex(boldness * text_width((node,)), LINE_HEIGHT))
    return Label((node,), box, "start", "output" if is_output else "node")


def is_mass(part: Part) -> bool:
    """Whether the part is drawn as a body, and not as a capacitor to the ground."""
    return part.component.name == "mass"


def _symbol(part: Part, node: str, start: complex, end: complex) -> Symbol:
    """A part with two nodes, of which `node` is at the start."""
    pins = (start, end) if part.nodes[0] == node else (end, start)
    aside = 1j * (end - start) / _SYMBOL_LENGTH * _half_breadth(part)
    return Symbol(part, pins, box_around(start - aside, end + aside))


def _half_breadth(part: Part) -> float:
    return 0.5 if part.component.is_source or is_mass(part) else 0.3


def _text_height(part: Part) -> float:
    return LINE_HEIGHT * len(caption(part))


def _caption(part: Part, anchor: complex, align: Literal["start", "middle", "end"]) -> Label:
    """The anchor is halfway up the caption."""
    lines = caption(part)
    width = text_width(lines)
    left = anchor.real - {"start": 0, "middle": width / 2, "end": width}[align]
    half = _text_height(part) / 2
    box = Box(left, anchor.imag - half, left + width, anchor.imag + half)
    return Label(lines, box, align, "given" if part.role == Role.GIVEN else "chosen")
