"""The kinds of part in each domain, and the electrical law that each one follows.

Mechanical and thermal systems are analysed as electrical ones with the same connections. A node's
voltage stands for its velocity or its temperature, and a current for a force or a flow of heat.
"""

from enum import IntEnum
from typing import NamedTuple


class Law(IntEnum):
    """How a part behaves in the electrical circuit. The comments give the order of its nodes."""

    RESISTOR = 0
    CAPACITOR = 1
    INDUCTOR = 2
    WIRE = 3  # it joins two nodes, as a source of 0 V does
    OPAMP = 4  # +input, -input, output. Its value is its gain at DC
    AMPLIFIER = 5  # output, ground, +input, -input, as SPICE's E
    TRANSCONDUCTOR = 6  # from, to, +input, -input, as SPICE's G
    VOLTAGE_SOURCE = 7  # the driven node, ground
    CURRENT_SOURCE = 8  # from, to: it draws its current from the first node, as SPICE's I
    # Only bond graphs have these. Their nodes are +near, -near, +far, -far.
    TRANSFORMER = 9
    GYRATOR = 10


class Component(NamedTuple):
    """A kind of part, in its domain's own terms."""

    letter: str  # the first of a part's name
    name: str
    unit: str
    law: Law
    exponent: int = 1  # the electrical value is the part's own to this power
    power: int = 0  # of a source: its voltage or current is its own quantity times s to this power
    is_grounded: bool = False  # whether its second node is always the ground, as that of a mass is

    @property
    def is_element(self) -> bool:
        """Whether it follows the law of a resistor, a capacitor or an inductor."""
        return self.law in (Law.RESISTOR, Law.CAPACITOR, Law.INDUCTOR)

    @property
    def is_source(self) -> bool:
        """Whether it drives the circuit."""
        return self.law in (Law.VOLTAGE_SOURCE, Law.CURRENT_SOURCE)


WIRE = Component("W", "wire", "", Law.WIRE)
OPAMP = Component("X", "op-amp", "", Law.OPAMP)
TRANSFORMER = Component("TF", "transformer", "", Law.TRANSFORMER)
GYRATOR = Component("GY", "gyrator", "Ω", Law.GYRATOR)

_ELECTRICAL = (
    Component("R", "resistor", "Ω", Law.RESISTOR),
    Component("C", "capacitor", "F", Law.CAPACITOR),
    Component("L", "inductor", "H", Law.INDUCTOR),
    OPAMP,
    Component("E", "amplifier", "", Law.AMPLIFIER),
    Component("G", "transconductor", "S", Law.TRANSCONDUCTOR),
    Component("V", "voltage source", "V", Law.VOLTAGE_SOURCE),
    Component("I", "current source", "A", Law.CURRENT_SOURCE),
)
_MECHANICAL = (
    Component("K", "spring", "N/m", Law.INDUCTOR, exponent=-1),
    Component("D", "damper", "N·s/m", Law.RESISTOR, exponent=-1),
    Component("B", "inerter", "kg", Law.CAPACITOR),
    Component("M", "mass", "kg", Law.CAPACITOR, is_grounded=True),
    Component("X", "displacement", "m", Law.VOLTAGE_SOURCE, power=1),
    Component("V", "velocity", "m/s", Law.VOLTAGE_SOURCE),
    Component("F", "force", "N", Law.CURRENT_SOURCE),
)
_THERMAL = (
    Component("R", "thermal resistance", "K/W", Law.RESISTOR),
    Component("C", "heat capacity", "J/K", Law.CAPACITOR, is_grounded=True),
    Component("T", "temperature", "K", Law.VOLTAGE_SOURCE),
    Component("P", "heat flow", "W", Law.CURRENT_SOURCE),
)

# The components that a netlist of each domain may have, by their letters.
COMPONENTS = {
    "electrical": {each.letter: each for each in _ELECTRICAL},
    "mechanical": {each.letter: each for each in _MECHANICAL},
    "thermal": {each.letter: each for each in _THERMAL},
}
