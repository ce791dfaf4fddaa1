"""The schemdraw elements for each kind of part."""

import cmath
from typing import Any

from schemdraw import elements
from schemdraw.segments import Segment

from gpsfs.circuits.exports.drawing.shapes import GROUND_HEIGHT, GROUND_WIDTH, Symbol
from gpsfs.circuits.netlist.components import Law

Stroke = list[complex]

# By the names of components.
_STANDARD: dict[str, Any] = {
    "resistor": elements.Resistor,
    "capacitor": elements.Capacitor,
    "inductor": elements.Inductor,
    "wire": elements.Line,
    "voltage source": elements.SourceV,
    "thermal resistance": elements.RBox,
    "heat capacity": elements.Capacitor,
    "temperature": elements.SourceV,
}
# schemdraw has no mechanical symbols. These run from 0 to 1.
_MECHANICAL: dict[str, list[Stroke]] = {
    "spring": [[0, *(complex(0.05 + 0.1 * turn, 0.2 * (-1) ** turn) for turn in range(10)), 1]],
    "damper": [
        [0, 0.25],
        [0.8 + 0.22j, 0.25 + 0.22j, 0.25 - 0.22j, 0.8 - 0.22j],
        [0.55 + 0.14j, 0.55 - 0.14j],
        [0.55, 1],
    ],
    "inerter": [
        [0, 0.2],
        [0.2 + 0.22j, 0.8 + 0.22j, 0.8 - 0.22j, 0.2 - 0.22j, 0.2 + 0.22j],
        [0.5 + 0.22j, 0.5 - 0.22j],
        [0.5, 1],
    ],
    "mass": [[0.4j, 1 + 0.4j, 1 - 0.4j, -0.4j, 0.4j]],
}
_MOTION_ARROW: list[Stroke] = [
    [0.3 + 0.16j, 0.3 - 0.16j],
    [0.3, 0.75],
    [0.6 + 0.1j, 0.75, 0.6 - 0.1j],
]
# A line with a half circle on it. Two of them make Tellegen's symbol.
_GYRATOR_SIDE: list[Stroke] = [
    [0, 1],
    [0.5 + cmath.rect(0.15, cmath.pi * step / 12) for step in range(13)],
]


def part_elements(symbol: Symbol) -> list[Any]:
    """The elements that show a part between its pins."""
    component = symbol.part.component
    if component.law == Law.OPAMP:
        return [_opamp(*symbol.pins)]
    if len(symbol.pins) == 4:
        return _two_port(symbol)

    first, second = symbol.pins
    if component.law == Law.CURRENT_SOURCE:
        return [_from_to(elements.SourceI, first, second)]
    if component.name in ("displacement", "velocity"):
        return [_from_to(elements.Source, second, first), _shaped(_MOTION_ARROW, second, first)]
    if component.name in _MECHANICAL:
        return [_shaped(_MECHANICAL[component.name], *_reading_order(first, second))]
    if component.is_source:
        return [_from_to(_STANDARD[component.name], second, first)]
    return [_from_to(_STANDARD[component.name], *_reading_order(first, second))]


def ground_element(top: complex, domain: str) -> Any:
    """The ground, or in a mechanical system the fixed frame."""
    half = GROUND_WIDTH / 2
    if domain == "mechanical":
        roots = [top - half + GROUND_WIDTH * step / 4 for step in range(1, 5)]
        hatching = [[root, root - complex(GROUND_WIDTH / 4, GROUND_HEIGHT * 0.7)] for root in roots]
        return strokes([[top - half, top + half], *hatching])
    bars = [(top - 0.4j * GROUND_HEIGHT * step, half * (0.8 - 0.3 * step)) for step in range(3)]
    return strokes([[middle - reach, middle + reach] for middle, reach in bars])


def strokes(lines: list[Stroke], **style: Any) -> Any:
    """An element made of lines through these points of the drawing."""
    element = elements.Element().at((0, 0)).theta(0)
    element.segments += [Segment([xy(point) for point in line], **style) for line in lines]
    return element


def xy(point: complex) -> tuple[float, float]:
    """A point as schemdraw takes it."""
    return point.real, point.imag


def _from_to(element: Any, start: complex, end: complex) -> Any:
    return element().endpoints(xy(start), xy(end))


def _shaped(shape: list[Stroke], start: complex, end: complex) -> Any:
    return strokes([[start + (end - start) * point for point in line] for line in shape])


def _reading_order(one: complex, other: complex) -> list[complex]:
    """From the left or from the top, so that all symbols of a kind face the same way."""
    return sorted((one, other), key=lambda point: point.real - point.imag)


def _signs(plus: complex, minus: complex) -> list[Stroke]:
    return [[plus - 0.11, plus + 0.11], [plus - 0.11j, plus + 0.11j], [minus - 0.11, minus + 0.11]]


def _opamp(plus: complex, minus: complex, output: complex) -> Any:
    middle = (plus + minus) / 2
    triangle = [middle + 1j, output, middle - 1j, middle + 1j]
    return strokes([triangle, *_signs(plus + 0.28, minus + 0.28)])


def _two_port(symbol: Symbol) -> list[Any]:
    """A box with the + and − of its input at the left, and what it drives at the right."""
    law = symbol.part.component.law
    left, bottom, right, top = symbol.box
    corners = [(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)]
    frame = strokes([[complex(*corner) for corner in corners]], lw=0.8)
    plus, minus = (pin for pin in symbol.pins if pin.real == left)
    first, second = (pin for pin in symbol.pins if pin.real == right)
    inset = 0.75
    leads = [[first, first - inset], [second, second - inset]]
    if law in (Law.AMPLIFIER, Law.TRANSCONDUCTOR):
        inputs = [[plus, plus + 0.2], [minus, minus + 0.2], *_signs(plus + 0.5, minus + 0.5)]
        if law == Law.AMPLIFIER:
            source = _from_to(elements.SourceControlledV, second - inset, first - inset)
        else:
            source = _from_to(elements.SourceControlledI, first - inset, second - inset)
        return [frame, strokes(leads + inputs), source]

    leads += [[plus, plus + inset], [minus, minus + inset]]
    for high, low in ((plus + 0.3, minus + 0.3), (first - 0.3, second - 0.3)):
        inward = 0.15 * (low - high)
        leads += _signs(high + inward, low - inward)
    sides = [
        _reading_order(plus + inset, minus + inset),
        _reading_order(first - inset, second - inset)[::-1],
    ]
    if law == Law.TRANSFORMER:
        return [frame, strokes(leads), *(_from_to(elements.Inductor, *side) for side in sides)]
    return [frame, strokes(leads), *(_shaped(_GYRATOR_SIDE, *side) for side in sides)]
