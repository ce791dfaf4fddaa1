"""A circuit of resistors, capacitors and inductors as a SPICE subcircuit."""

from collections.abc import Mapping

from gpsfs.circuits.equivalent.answer.answer import Answer
from gpsfs.circuits.equivalent.model.circuit import Circuit, Element, elements_of
from gpsfs.circuits.equivalent.model.notation import show_circuit
from gpsfs.circuits.exports.spice_deck import Deck
from gpsfs.config.errors import InputError

_SPICE_KINDS = ("R", "C", "L")


def subcircuits(answer: Answer) -> str:
    """One subcircuit for each measurement: FIT, or else FIT1, FIT2 and so on."""
    for element in elements_of(answer.circuit):
        if element.kind.name not in _SPICE_KINDS:
            remedy = "search with -p app.elements=R,C,L for a circuit that it has"
            raise InputError(f"SPICE has no part for {element.name}; {remedy}")

    lines = []
    for number, fit in enumerate(answer.fits):
        name = "FIT" if len(answer.fits) == 1 else f"FIT{number + 1}"
        deck = Deck()
        deck.comment(f"{show_circuit(answer.circuit)}, fitted by gpsfs to {fit.name}")
        if answer.is_step:
            deck.comment("A current of 1 A is a heat flow of 1 W, and 1 V is 1 K.")
        values = {estimate.name: estimate.value for estimate in answer.estimates[number]}
        if answer.form == "Cauer network":
            deck.lines.append(f".subckt {name} junction case ambient")
            _write_ladder(deck, answer.circuit, values)
        else:
            ends = ("junction", "ambient") if answer.is_step else ("plus", "minus")
            deck.lines.append(f".subckt {name} {' '.join(ends)}")
            _write(deck, answer.circuit, values, *ends)
        lines += [*deck.lines, f".ends {name}"]
    return "\n".join(lines) + "\n"


def _write_ladder(deck: Deck, ladder: Circuit, values: Mapping[str, float]) -> None:
    """The last resistance ends at a pin of its own, where a heat sink can be joined."""
    capacities = elements_of(ladder)[::2]
    resistances = elements_of(ladder)[1::2]
    nodes = ["junction", *(deck.new_node("n") for _ in resistances[1:]), "case"]
    for rung, (capacity, resistance) in enumerate(zip(capacities, resistances, strict=True)):
        _write(deck, capacity, values, nodes[rung], "ambient")
        _write(deck, resistance, values, nodes[rung], nodes[rung + 1])


def _write(deck: Deck, circuit: Circuit, values: Mapping[str, float], high: str, low: str) -> None:
    if isinstance(circuit, Element):
        name = deck.new_name(circuit.kind.name, circuit.name)
        deck.card(name, [high, low], values[circuit.name])
    elif circuit.is_parallel:
        for member in circuit.members:
            _write(deck, member, values, high, low)
    else:
        nodes = [high, *(deck.new_node("n") for _ in circuit.members[1:]), low]
        for member, start, end in zip(circuit.members, nodes, nodes[1:], strict=False):
            _write(deck, member, values, start, end)
