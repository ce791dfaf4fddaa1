"""Signals as the voltages of extra nodes, made by controlled sources that draw no current."""

from collections.abc import Sequence

from gpsfs.circuits.exports.spice_deck import Current, Deck, Voltage
from gpsfs.circuits.exports.spice_parts import PartWriter
from gpsfs.circuits.netlist.netlist import GROUND, Netlist
from gpsfs.circuits.netlist.signal import Signal, Term

_OUTPUT_NODE = "out"


class SignalWriter:
    """Writes signals, after the parts."""

    def __init__(self, deck: Deck, netlist: Netlist, parts: PartWriter) -> None:
        self._deck = deck
        self._netlist = netlist
        self._parts = parts
        # The file's source is the source's own quantity, which divides all by s to this power.
        self._power_shift = netlist.source.component.power

    def write(self, signals: Sequence[Signal]) -> list[str]:
        """Return the nodes to print, in the order of the signals."""
        printed = []
        for place, signal in enumerate(dict.fromkeys(signals), start=1):
            is_output = place == 1 and _OUTPUT_NODE not in self._parts.nodes.values()
            own_node = self._own_node(signal)
            if own_node and not is_output:
                printed.append(own_node)
                continue

            node = self._deck.new_node(_OUTPUT_NODE if is_output else f"signal{place}")
            sums = {node: signal.numerator}
            if signal.denominator:
                sums[self._deck.new_node(f"{node}_den")] = signal.denominator
            voltages = " / ".join(f"V({each})" for each in sums)
            self._deck.comment(f"{voltages} stands for {signal.text}")
            for each, terms in sums.items():
                self._write_sum(each, terms)
            printed += sums
        return list(dict.fromkeys(printed))

    def _own_node(self, signal: Signal) -> str | None:
        """The node whose voltage the signal simply is, if there is one."""
        if signal.denominator or len(signal.numerator) != 1:
            return None
        (term,) = signal.numerator
        if term.high != GROUND and term == Term(1.0, term.high, GROUND, power=-self._power_shift):
            return self._parts.nodes.get(term.high)
        return None

    def _write_sum(self, node: str, terms: Sequence[Term]) -> None:
        if len(terms) == 1:
            self._hold(node, *self._scaled(terms[0], label=node))
            return
        for term in terms:
            self._feed(node, *self._scaled(term, label=node))
        self._deck.helper("R", node, [node, GROUND], "1")

    def _scaled(self, term: Term, label: str) -> tuple[Voltage | Current, float]:
        """A voltage or current of the file, and the factor that makes it equal to the term."""
        gain = term.coefficient
        quantity: Voltage | Current
        if term.part is None:
            quantity = Voltage(self._node(term.high), self._node(term.low))
        else:
            part = self._netlist.part_named(term.part)
            assert part is not None
            quantity = self._parts.currents[part.name.lower()]
            if not part.component.is_source and term.high != part.nodes[0]:
                gain = -gain

        power = term.power + self._power_shift
        for _ in range(abs(power)):
            quantity = (self._derivative if power > 0 else self._integral)(quantity, label)
        return quantity, gain

    def _node(self, node: str) -> str:
        """A node that a design has left without parts is at 0 V."""
        return self._parts.nodes.get(node, GROUND)

    def _derivative(self, quantity: Voltage | Current, label: str) -> Current:
        """The current through 1 F. An inductor would do, but for the loss that LTspice gives it."""
        high = self._deck.new_node(f"{label}_rate")
        low = self._deck.new_node(f"{high}_sense")
        self._hold(high, quantity, 1.0)
        self._deck.helper("C", high, [high, low], "1")
        return Current(self._deck.helper("V", low, [low, GROUND], "0"))

    def _integral(self, quantity: Voltage | Current, label: str) -> Voltage:
        """The voltage across 1 F."""
        node = self._deck.new_node(f"{label}_integral")
        self._feed(node, quantity, 1.0)
        self._deck.helper("C", node, [node, GROUND], "1")
        return Voltage(node)

    def _hold(self, node: str, quantity: Voltage | Current, gain: float) -> None:
        """Set a node's voltage."""
        if isinstance(quantity, Voltage):
            self._deck.helper("E", node, [node, GROUND, *quantity], gain)
        else:
            self._deck.helper("H", node, [node, GROUND], quantity.source, gain * quantity.sign)

    def _feed(self, node: str, quantity: Voltage | Current, gain: float) -> None:
        """Drive a current into a node."""
        if isinstance(quantity, Voltage):
            self._deck.helper("G", node, [GROUND, node, *quantity], gain)
        else:
            self._deck.helper("F", node, [GROUND, node], quantity.source, gain * quantity.sign)
