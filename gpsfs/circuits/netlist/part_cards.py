"""One card as a part."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gpsfs.circuits.netlist.cards import Card, CardError, check_name, node_named
from gpsfs.circuits.netlist.commands import OPAMP_NAME, Definitions
from gpsfs.circuits.netlist.components import COMPONENTS, Component, Law
from gpsfs.circuits.netlist.netlist import GROUND, OpampModel, Part
from gpsfs.circuits.netlist.spice_values import looks_like_value, read_number, read_value
from gpsfs.config.errors import quoted

# What SPICE has and we have not, by the first letter.
_UNSUPPORTED = {
    "B": "behavioural sources",
    "D": "diodes",
    "F": "current-controlled sources",
    "H": "current-controlled sources",
    "J": "transistors",
    "K": "coupled inductors",
    "M": "transistors",
    "Q": "transistors",
    "S": "switches",
    "T": "transmission lines",
    "W": "switches",
}

# Ratings, makers' data and initial conditions. Temperature coefficients do nothing without .temp.
_HARMLESS = re.compile(r"ic|tol|pwr|v|ipk|irms|mfg|pn|type|tc[12]?|noisy")
# Attributes that change nothing at these values. In LTspice, Rpar=0 means that there is none.
_NEUTRAL_VALUES = {"rser": 0, "rpar": 0, "lser": 0, "cpar": 0, "rlshunt": 0, "m": 1, "scale": 1}
_WAVEFORM = re.compile(r"\b(?:sine?|pulse|pwl|exp|sffm|am)\b(?: ?\([^()]*\)|(?: [-+.\d{]\S*)+)")


class PartCard(NamedTuple):
    """A part, and the card that describes it."""

    part: Part
    card: Card
    has_ac: bool = False  # whether it is a source with an AC amplitude


def read_part(card: Card, domain: str, definitions: Definitions, opamp: OpampModel) -> PartCard:
    """Raises `CardError` if the card is not that of a part in this domain."""
    component = _component(card, domain)
    check_name(card.name, "part")
    if component.is_source:
        return _source(card, component, domain, definitions.parameters)
    if component.is_element:
        return PartCard(_element(card, component, domain, definitions.parameters), card)
    if component.law == Law.OPAMP:
        return PartCard(_opamp(card, component, definitions, opamp), card)
    return PartCard(_controlled_source(card, component, definitions.parameters), card)


def _component(card: Card, domain: str) -> Component:
    letter = card.name[0].upper()
    components = COMPONENTS[domain]
    if letter in components:
        return components[letter]

    if letter == "+":
        raise CardError("there is no card before this line for it to continue")
    known = ", ".join(f"{each.letter} ({each.name})" for each in components.values())
    cause = f"a part's name in the {domain} domain starts with one of {known}"
    if domain == "electrical" and letter in _UNSUPPORTED:
        cause = f"{_UNSUPPORTED[letter]} are not supported; {cause}"
    raise CardError(cause)


def _element(card: Card, component: Component, domain: str, parameters: Mapping[str, str]) -> Part:
    attributes = dict(card.attributes)
    words = [word for word in card.words if word.lower() != "noiseless"]
    if component.letter.lower() in attributes:  # as in R1 a b r=50
        words.append(attributes.pop(component.letter.lower()))
    if component.is_grounded and not _starts_with_ground(words[:-1]):
        words.insert(1, GROUND)
    if len(words) == 4 and looks_like_value(words[2]) and not re.search(r"\d", words[3]):
        words[2:] = [words[2] + words[3]]  # as in 250 kg

    if len(words) != 3 and component.is_grounded:
        raise CardError(f"a {component.name} takes one node and a value, as in {card.name} a 10")
    if len(words) != 3:
        raise CardError(f"expected two nodes and a value, as in {card.name} a b 10")
    nodes = _two_ends(words[:2])
    if component.is_grounded and nodes[0] == GROUND:
        nodes = nodes[::-1]
    value = read_value(words[2], component.unit, parameters)

    loss = 0.0
    if domain == "electrical" and component.law != Law.RESISTOR and "rser" in attributes:
        resistance = attributes.pop("rser")
        if read_number(resistance, "Ω", parameters) != 0:
            loss = read_value(resistance, "Ω", parameters)
    _check_harmless(attributes, parameters)
    return Part(card.name, component, nodes, value, loss=loss)


def _controlled_source(card: Card, component: Component, parameters: Mapping[str, str]) -> Part:
    if len(card.words) != 5:
        raise CardError(
            f"expected four nodes and a constant gain, as in {card.name} out 0 plus minus 10"
        )
    outputs = _two_ends(card.words[:2])
    if component.law == Law.AMPLIFIER:
        _check_grounded(outputs, "an amplifier's output")
    value = read_value(card.words[4], component.unit, parameters, may_be_negative=True)
    _check_harmless(card.attributes, parameters)
    return Part(card.name, component, outputs + _nodes(card.words[2:4]), value)


def _opamp(card: Card, component: Component, definitions: Definitions, model: OpampModel) -> Part:
    if len(card.words) != 4 or card.words[3].lower() != OPAMP_NAME:
        raise CardError(
            "the only subcircuit that is supported is an op-amp with 3 pins, "
            f"as in {card.name} plus minus out {OPAMP_NAME} gain=1e5 gbw=10meg"
        )
    if {"gain", "aol"} <= card.attributes.keys():
        raise CardError("gain and Aol are the same thing; give one of them")

    gain, bandwidth = model
    attributes = [*definitions.opamp_attributes.items(), *card.attributes.items()]
    for key, word in attributes:
        if key in ("gain", "aol"):
            gain = read_value(word, "", definitions.parameters)
        elif key == "gbw":
            bandwidth = read_value(word, "Hz", definitions.parameters)
        else:
            raise CardError(f"an op-amp takes gain and gbw, but not {quoted(key)}")

    # LTspice's own opamp, which is known by its Aol, has the inverting input first.
    is_minus_first = definitions.is_minus_first
    if is_minus_first is None:
        is_minus_first = "aol" in dict(attributes)
    first, second, output = _nodes(card.words[:3])
    nodes = (second, first, output) if is_minus_first else (first, second, output)
    return Part(card.name, component, nodes, gain, bandwidth=bandwidth)


def _source(
    card: Card, component: Component, domain: str, parameters: Mapping[str, str]
) -> PartCard:
    words = list(card.words)
    is_electrical = domain == "electrical"
    if not is_electrical and not _starts_with_ground(words):
        words.insert(1, GROUND)
    if len(words) < 2:
        form = f"two nodes, as in {card.name} a 0 AC 1" if is_electrical else "a node"
        raise CardError(f"expected {form}")
    nodes = _two_ends(words[:2])
    if not is_electrical and component.law == Law.CURRENT_SOURCE and nodes[1] == GROUND:
        nodes = nodes[::-1]  # a force pushes into its node, on whichever side the 0 stands

    attributes = dict(card.attributes)
    levels = words[2:]
    for key in ("dc", "ac"):
        if key in attributes:
            levels += [key, attributes.pop(key)]
    _check_harmless(attributes, parameters)

    levels = _WAVEFORM.sub(" ", " ".join(levels).lower()).split()
    for word in levels:
        if word not in ("dc", "ac") and word not in parameters and not looks_like_value(word):
            expected = "two nodes" if is_electrical else "one node, as a source acts against 0,"
            raise CardError(f"expected {expected} and then DC or AC values, not {quoted(word)}")
        if not is_electrical and word not in ("dc", "ac"):
            _check_unit_size(word, component)
    return PartCard(Part(card.name, component, nodes), card, _has_ac(levels, parameters))


def _check_unit_size(word: str, component: Component) -> None:
    """A limit in kelvins or newtons beside a source of 25 W would silently be one for each watt."""
    if not re.fullmatch(rf"[01](\.0*)?({re.escape(component.unit.lower())})?", word):
        raise CardError(
            f"results are for each {component.unit} of the source, so leave out {quoted(word)}, "
            "and divide the goals' limits by it"
        )


def _has_ac(levels: list[str], parameters: Mapping[str, str]) -> bool:
    """The amplitude matters only if it is 0, since all responses are relative to the source."""
    if "ac" not in levels:
        return False
    amplitude = "".join(levels[levels.index("ac") + 1 :][:1])
    amplitude = parameters.get(amplitude.strip("{}"), amplitude)
    return not re.fullmatch(r"[-+]?[0.]+[a-z]*", amplitude, re.IGNORECASE)


def check_driving_source(part: Part) -> None:
    """Refuse a source that can't be the one that drives."""
    if part.component.law == Law.VOLTAGE_SOURCE:
        _check_grounded(part.nodes, "the source that drives the circuit")


def _check_grounded(ends: Sequence[str], what: str) -> None:
    if ends[0] == GROUND:
        raise CardError(f"{what} is reversed; write its nodes as {ends[1]} 0")
    if ends[1] != GROUND:
        raise CardError(f"{what} must have 0 as its second node, not {ends[1]}")


def _check_harmless(attributes: Mapping[str, str], parameters: Mapping[str, str]) -> None:
    for key, word in attributes.items():
        if _HARMLESS.fullmatch(key):
            continue
        if key not in _NEUTRAL_VALUES:
            raise CardError(f"the attribute {quoted(key)} is not supported")
        neutral = _NEUTRAL_VALUES[key]
        if not re.fullmatch(rf"{neutral}(\.0*)?", parameters.get(word.strip("{}").lower(), word)):
            raise CardError(
                f"the attribute {quoted(key)} would change the response, and is not supported; "
                "write what it stands for as a part of its own"
            )


def _starts_with_ground(words: Sequence[str]) -> bool:
    """Whether one of the first two words names the ground."""
    return GROUND in map(node_named, words[:2])


def _nodes(words: Sequence[str]) -> tuple[str, ...]:
    for word in words:
        check_name(word, "node")
    return tuple(map(node_named, words))


def _two_ends(words: Sequence[str]) -> tuple[str, ...]:
    nodes = _nodes(words)
    if nodes[0] == nodes[1]:
        raise CardError(f"both of its ends are on node {nodes[0]}")
    return nodes
