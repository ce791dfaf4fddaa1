"""An answer as a circuit diagram. With one measurement, each element shows its values."""

from collections.abc import Mapping
from typing import Any

from schemdraw import elements

from gpsfs.circuits.equivalent.answer.answer import Answer
from gpsfs.circuits.equivalent.answer.uncertainty import Estimate, Status
from gpsfs.circuits.equivalent.model.circuit import Circuit, Element, elements_of, parameters_of
from gpsfs.circuits.equivalent.model.elements import Shape
from gpsfs.circuits.exports.blocks import RIGHT, Block, BlockDrawing
from gpsfs.circuits.exports.ladder import Rung, draw_ladder
from gpsfs.circuits.netlist.quantities import show_quantity

_SYMBOLS: dict[str, Any] = {
    "R": elements.Resistor,
    "C": elements.Capacitor,
    "L": elements.Inductor,
    "CPE": elements.CPE,
}
_SHAPE_SYMBOLS = {Shape.NONE: "", Shape.EXPONENT: "α = ", Shape.TIME: "τ = "}


def schematic(answer: Answer) -> str:
    """The diagram as SVG."""
    estimates = {each.name: each for each in answer.estimates[0]} if len(answer.fits) == 1 else {}
    drawing = BlockDrawing()
    if answer.form == "Cauer network":
        parts = elements_of(answer.circuit)
        rungs = [Rung(_block(part, estimates), is_series=part.kind.name == "R") for part in parts]
        ambient = Rung(Block(elements.Line, "ambient"), is_series=False)
        draw_ladder(drawing, Block(elements.SourceI, "heat flow"), [*rungs, ambient], top=0.0)
    else:
        block = _block(answer.circuit, estimates)
        drawing.draw_terminal(drawing.draw_block(block, 0j, RIGHT, block.size().length))
        drawing.draw_terminal(0j)
    return drawing.svg()


def _block(circuit: Circuit, estimates: Mapping[str, Estimate]) -> Block:
    if isinstance(circuit, Element):
        return Block(_SYMBOLS.get(circuit.kind.name, elements.RBox), _label(circuit, estimates))
    members = tuple(_block(member, estimates) for member in circuit.members)
    return Block(members=members, is_parallel=circuit.is_parallel)


def _label(element: Element, estimates: Mapping[str, Estimate]) -> str:
    lines = [element.name]
    for parameter in parameters_of(element):
        if estimate := estimates.get(parameter.name):
            value = show_quantity(estimate.value, estimate.unit)
            doubt = " ?" if estimate.status == Status.UNDETERMINED else ""
            lines.append(_SHAPE_SYMBOLS[parameter.shape] + value + doubt)
    return "\n".join(lines)
