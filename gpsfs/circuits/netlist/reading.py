"""Read the netlist that a user gives, and refuse one that can't be analysed."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

from gpsfs.circuits.netlist.cards import Card, CardError, node_named, split_cards
from gpsfs.circuits.netlist.commands import Definitions
from gpsfs.circuits.netlist.components import COMPONENTS, WIRE, Law
from gpsfs.circuits.netlist.connections import misconnections
from gpsfs.circuits.netlist.netlist import GROUND, MAX_NODES, MAX_PARTS, Netlist, OpampModel, Part
from gpsfs.circuits.netlist.part_cards import PartCard, check_driving_source, read_part
from gpsfs.circuits.netlist.spice_values import looks_like_value
from gpsfs.config.errors import Fault, InputError, Origin, quoted, raise_faults

_NUMBERED_NAME = re.compile(r"[a-z]{1,2}[0-9]+", re.IGNORECASE)
_LONGEST_BARE_NAME = 40  # in a message


class _Faults:
    """The faults found so far, each with its card's name and line."""

    def __init__(self, origin: Origin) -> None:
        self.origin = origin
        self.found: list[Fault] = []

    def add(self, card: Card, cause: str) -> None:
        is_plain = card.name.isprintable() and len(card.name) <= _LONGEST_BARE_NAME
        name = card.name if is_plain else quoted(card.name)
        if card.may_be_title and not card.command:
            cause += " (if this line is a title, start it with *)"
        if self.origin.line is None:
            name = f"line {card.line + 1} of the netlist: {name}"
            self.found.append(Fault(f"{name}: {cause}", origin=self.origin))
        else:
            origin = Origin(self.origin.source, self.origin.line + card.line)
            self.found.append(Fault(f"{name}: {cause}", origin=origin))

    @contextmanager
    def caught_at(self, card: Card) -> Iterator[None]:
        try:
            yield
        except CardError as error:
            self.add(card, str(error))

    def raise_any(self) -> None:
        raise_faults(self.found)


def read_netlist(
    text: str, domain: str, origin: Origin, opamp: OpampModel, connect: Sequence[str] = ()
) -> Netlist:
    """The circuit that a SPICE netlist describes. Raises `InputError` with each faulty line.

    `origin` is where the text's first line stands. Parts may later be added between the nodes of
    `connect`, so those may be open, or absent. A voltage source that does not drive the circuit
    becomes a wire under its own name.
    """
    connect = [node_named(node) for node in connect]
    faults = _Faults(origin)
    definitions = Definitions()
    cards = list(islice(_part_cards(text, definitions, faults), MAX_PARTS + 2))  # and a title
    if cards and _is_title(cards[0], cards[1:], domain, connect):
        del cards[0]
    if len(cards) > MAX_PARTS:
        faults.add(cards[MAX_PARTS], f"a netlist may have {MAX_PARTS} parts at most")
        faults.raise_any()

    read = []
    for card in cards:
        with faults.caught_at(card):
            read.append(read_part(card, domain, definitions, opamp))
    _check_names(cards, faults)
    _check_node_count(read, faults)
    faults.raise_any()

    source = _driving_source(read, domain, faults)
    parts = list(_with_one_source(read, source))
    card_named = {card.name: card for card in cards}
    for part, cause in misconnections(parts, connect):
        faults.add(card_named[part.name], cause)
    faults.raise_any()
    return Netlist(tuple(parts), domain)


def _part_cards(text: str, definitions: Definitions, faults: _Faults) -> Iterator[Card]:
    """The cards that are not commands. The commands go into `definitions`."""
    cards = split_cards(text)
    for card in cards:
        if card.command:
            with faults.caught_at(card):
                definitions.read(card, following=cards)
        else:
            yield card


def _is_title(card: Card, others: list[Card], domain: str, connect: Sequence[str]) -> bool:
    """Whether the first line is free text. In doubt it is a card, so that no part gets lost."""
    if not card.may_be_title or _NUMBERED_NAME.fullmatch(card.name) or card.name[0] == "+":
        return False
    nodes = {GROUND, *connect, *(node_named(word) for other in others for word in other.words[:2])}
    known_nodes = sum(node_named(word) in nodes for word in card.words[:2])
    if card.name[0].upper() not in COMPONENTS[domain]:
        return known_nodes < min(2, len(card.words)) or not card.words
    ends_in_value = len(card.words) == 3 and looks_like_value(card.words[2])
    return known_nodes == 0 and not ends_in_value


def _check_names(cards: list[Card], faults: _Faults) -> None:
    first_named: dict[str, Card] = {}
    for card in cards:
        first = first_named.setdefault(card.name.lower(), card)
        if first is not card:
            line = (faults.origin.line or 1) + first.line
            faults.add(card, f"the part on line {line} has this name already")


def _check_node_count(read: list[PartCard], faults: _Faults) -> None:
    nodes: set[str] = set()
    for each in read:
        nodes.update(each.part.nodes)
        if len(nodes - {GROUND}) > MAX_NODES:
            faults.add(each.card, f"a netlist may have {MAX_NODES} nodes at most, besides 0")
            return


def _driving_source(read: list[PartCard], domain: str, faults: _Faults) -> Part:
    """The source with AC, or the only one."""
    sources = [each for each in read if each.part.component.is_source]
    if not sources:
        components = [each for each in COMPONENTS[domain].values() if each.is_source]
        kinds = " or ".join(f"{each.letter} ({each.name})" for each in components)
        cause = f"the netlist has no source; add a part whose name starts with {kinds}"
        raise InputError(Fault(cause, origin=faults.origin))

    first, *others = [each for each in sources if each.has_ac] or sources
    if others and first.has_ac:
        faults.add(others[0].card, f"only one source may have AC, and {first.part.name} has it")
    elif others:
        cause = f"{first.part.name} is a source too; write AC 1 after the one that drives"
        faults.add(others[0].card, cause)
    else:
        with faults.caught_at(first.card):
            check_driving_source(first.part)
    faults.raise_any()
    return first.part


def _with_one_source(read: list[PartCard], source: Part) -> Iterator[Part]:
    """To a signal, a steady voltage source is a short, and a steady current source is open."""
    for each in read:
        if each.part is source or not each.part.component.is_source:
            yield each.part
        elif each.part.component.law == Law.VOLTAGE_SOURCE:
            yield each.part._replace(component=WIRE)
