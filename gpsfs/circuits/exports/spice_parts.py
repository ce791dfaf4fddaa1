"""A netlist's parts as SPICE cards. Other domains are written as their electrical analogue."""

from collections.abc import Collection

from gpsfs.circuits.exports.spice_deck import Current, Deck, Voltage, is_plain_node, number
from gpsfs.circuits.netlist.commands import OPAMP_NAME
from gpsfs.circuits.netlist.components import Law
from gpsfs.circuits.netlist.netlist import GROUND, Netlist, Part

# The first letter of each law's card.
_LETTERS = {
    Law.RESISTOR: "R",
    Law.CAPACITOR: "C",
    Law.INDUCTOR: "L",
    Law.WIRE: "V",
    Law.OPAMP: "X",
    Law.AMPLIFIER: "E",
    Law.TRANSCONDUCTOR: "G",
    Law.VOLTAGE_SOURCE: "V",
    Law.CURRENT_SOURCE: "I",
    Law.TRANSFORMER: "E",
    Law.GYRATOR: "G",
}

# What voltages and currents stand for, by the domain and the source's power of s.
_ANALOGIES = {
    ("mechanical", 0): "velocity in m/s, and a current for a force in N",
    ("mechanical", 1): "displacement in m, and a current for the time integral of a force",
    ("thermal", 0): "temperature in K, and a current for a heat flow in W",
}

# Xyce needs the word params:, which the others allow.
_OPAMP_DEFINITION = [
    "* An op-amp with one pole. Its gain is 1 / (1/gain + s / (2 pi gbw)).",
    f".subckt {OPAMP_NAME} plus minus output params: gain=1e5 gbw=1e7",
    "G1 0 pole plus minus 1",
    "R1 pole 0 {gain}",
    "C1 pole 0 {1/(6.283185307179586*gbw)}",
    "E1 output 0 pole 0 1",
    f".ends {OPAMP_NAME}",
]


class PartWriter:
    """Writes the parts, and knows where their voltages and currents are in the file."""

    def __init__(self, deck: Deck, netlist: Netlist) -> None:
        """Take the user's names first, so that no helper gets one of them."""
        self._deck = deck
        self._netlist = netlist
        self._is_analogue = netlist.domain != "electrical"
        self.nodes: dict[str, str] = {}  # the file's name for each of the netlist's
        self.currents: dict[str, Voltage | Current] = {}  # by the part's name in lower case
        self._names: dict[str, str] = {}

        source = netlist.source
        if self._is_analogue:
            self._names[source.name] = deck.new_name("V", "Vin")
            self._source_node = deck.new_node("src")
            if source.component.law == Law.VOLTAGE_SOURCE and source.nodes[0] == "src":
                self.nodes["src"] = self._source_node
        for node in sorted(netlist.nodes(), key=is_plain_node, reverse=True):
            if node not in self.nodes:
                self.nodes[node] = deck.new_node(node)
        for part in netlist.parts:
            if part.name not in self._names:
                self._names[part.name] = deck.new_name(_LETTERS[part.component.law], part.name)

    def write(self, drive: str, measured: Collection[str]) -> None:
        """`drive` ends the source's card. The `measured` parts get a place in `currents`."""
        if self._is_analogue:
            domain = self._netlist.domain
            meaning = _ANALOGIES[domain, self._netlist.source.component.power]
            self._deck.comment(f"The electrical analogue of a {domain} system.")
            self._deck.comment(f"A voltage stands for a {meaning}.")
        for node, name in self.nodes.items():
            if name != node:
                self._deck.comment(f"Node {node} is called {name} here.")

        for part in self._netlist.parts:
            self._write_part(part, drive, is_measured=part.name.lower() in measured)
        if self._deck.has("X"):
            self._deck.lines += _OPAMP_DEFINITION

    def _write_part(self, part: Part, drive: str, is_measured: bool) -> None:
        deck = self._deck
        name = self._names[part.name]
        nodes = [self.nodes[node] for node in part.nodes]
        law = part.component.law
        if part.component.is_source and self._is_analogue:
            self._write_analogue_source(part, nodes, drive)
        elif law == Law.VOLTAGE_SOURCE:
            deck.card(name, nodes, drive)
            self.currents[part.name.lower()] = Current(name, sign=-1)
        elif law == Law.CURRENT_SOURCE:
            self._write_branch(part, nodes, drive, is_measured)
        elif part.component.is_element:
            if self._is_analogue:
                component = part.component
                deck.comment(f"{part.name}: {component.name}, {part.value:.12g} {component.unit}")
            self._write_branch(part, nodes, number(part.electrical_value), is_measured)
        elif law == Law.WIRE:
            deck.card(name, nodes, "0")
            self.currents[part.name.lower()] = Current(name)
        elif law == Law.OPAMP:
            attributes = f"gain={number(part.value)} gbw={number(part.bandwidth)}"
            deck.card(name, nodes, OPAMP_NAME, "params:", attributes)
        elif law == Law.TRANSFORMER:
            self._write_transformer(part, nodes)
        elif law == Law.GYRATOR:
            deck.card(name, nodes, 1 / part.value)
            deck.helper("G", f"{part.name}_far", [nodes[3], nodes[2], *nodes[:2]], 1 / part.value)
        else:
            deck.card(name, nodes, part.value)

    def _write_branch(self, part: Part, ends: list[str], value: str, is_measured: bool) -> None:
        """A part in series with its loss, and with a source of 0 V that measures its current."""
        deck = self._deck
        high, low = ends
        after_loss = deck.new_node(f"{part.name}_sense") if is_measured else low
        after_part = deck.new_node(f"{part.name}_loss") if part.loss else after_loss
        deck.card(self._names[part.name], [high, after_part], value)
        if part.loss:
            deck.helper("R", f"{part.name}_loss", [after_part, after_loss], part.loss)
        if is_measured:
            meter = deck.helper("V", f"{part.name}_sense", [after_loss, low], "0")
            self.currents[part.name.lower()] = Current(meter)

    def _write_analogue_source(self, part: Part, nodes: list[str], drive: str) -> None:
        deck = self._deck
        name = self._names[part.name]
        node = self._source_node
        deck.comment(
            f"{part.name}: V({node}) is the {part.component.name} in {part.component.unit}"
        )
        deck.card(name, [node, GROUND], drive)
        if part.component.law == Law.CURRENT_SOURCE:
            deck.helper("G", part.name, [*nodes, node, GROUND], "1")
            self.currents[part.name.lower()] = Voltage(node)
            return
        if nodes[0] != node:
            deck.helper("V", part.name, [node, nodes[0]], "0")
        self.currents[part.name.lower()] = Current(name, sign=-1)

    def _write_transformer(self, part: Part, nodes: list[str]) -> None:
        deck = self._deck
        near_high, near_low, far_high, far_low = nodes
        inner = deck.new_node(f"{part.name}_sense")
        meter = deck.helper("V", part.name, [near_high, inner], "0")
        deck.card(self._names[part.name], [inner, near_low, far_high, far_low], part.value)
        deck.helper("F", part.name, [far_low, far_high], meter, part.value)
