"""What is written beside a part, and how much room text takes."""

from gpsfs.circuits.exports.drawing.shapes import FONT_SIZE
from gpsfs.circuits.netlist.components import Law
from gpsfs.circuits.netlist.netlist import Part
from gpsfs.circuits.netlist.quantities import show_quantity

_VALUE_FORMS = {Law.OPAMP: "gain {}", Law.AMPLIFIER: "gain {}", Law.TRANSFORMER: "{} : 1"}


def caption(part: Part) -> tuple[str, ...]:
    """The part's name, its value, and its loss or bandwidth: at most three lines."""
    component = part.component
    if component.law == Law.WIRE:
        return (part.name,)
    if component.is_source:
        is_electrical = component.unit in ("V", "A")
        return (part.name,) if is_electrical else (part.name, component.name)

    value = show_quantity(part.value, component.unit).replace("e+0", "e").replace("e+", "e")
    lines = [part.name, _VALUE_FORMS.get(component.law, "{}").format(value)]
    if part.bandwidth:
        lines.append(f"GBW {show_quantity(part.bandwidth, 'Hz')}")
    elif part.loss:
        lines.append(f"ESR {show_quantity(part.loss, 'Ω')}")
    return tuple(lines)


def text_width(lines: tuple[str, ...]) -> float:
    """Enough for DejaVu Sans, the widest of the fonts that a viewer is likely to choose."""
    return FONT_SIZE * max(sum(map(_letter_width, line)) for line in lines)


def _letter_width(letter: str) -> float:
    if letter in " .,:/·fijlrt":
        return 0.42
    if letter.isascii() and letter.isalnum() and letter not in "MWmw":
        return 0.78 if letter.isupper() else 0.64
    return 1.0
