"""Signals as users write them: `V(low) - V(high)`, `V(out)/V(in)`, `0.03*v(body)` or `S11(Rs)`."""

import math
import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from gpsfs.circuits.netlist.components import Law
from gpsfs.circuits.netlist.netlist import GROUND, Netlist, Part, Role
from gpsfs.circuits.netlist.signal import Signal, Term
from gpsfs.circuits.specification.expressions import Expression, Operation, parse_expression
from gpsfs.config.errors import quoted

OUTPUT = "out"
_MOST_NAMES_IN_ERROR = 30
_NAME = r"[^\W\d]\w*(?:\s*\([^()]*\))?"  # a node, or a probe with its arguments
_PORT_PROBES = ("zin", "s11", "s21")
_FORM = "a signal is a sum of probes with real factors, or one such sum over another"


class _Probe(NamedTuple):
    letter: str
    unit: str
    power: int = 0  # of s, by which it differs from the electrical voltage
    is_through: bool = False  # whether it takes a part, as a current does, and not nodes


# A bare node stands for the first probe of its domain.
_PROBES = {
    "electrical": (_Probe("V", "V"), _Probe("I", "A", is_through=True)),
    "mechanical": (
        _Probe("x", "m", power=-1),
        _Probe("v", "m/s"),
        _Probe("a", "m/s²", power=1),
        _Probe("F", "N", is_through=True),
    ),
    "thermal": (_Probe("T", "K"), _Probe("P", "W", is_through=True)),
}
_NAMED_RATIOS = {
    ("V", "A"): "Ω",
    ("A", "V"): "S",
    ("m/s", "m"): "1/s",
    ("m/s²", "m/s"): "1/s",
    ("m/s²", "m"): "1/s²",
    ("m", "m/s"): "s",
    ("N", "m/s"): "N·s/m",
}


class _Reading(NamedTuple):
    """A term, and the unit of its probe."""

    term: Term
    unit: str


class _Ratio(NamedTuple):
    numerator: tuple[_Reading, ...]
    denominator: tuple[_Reading, ...] = ()


def parse_signal(text: str, netlist: Netlist, nodes: Collection[str] = ()) -> Signal:
    """The signal that a text names. `nodes` are known besides those of the netlist.

    A fault raises a `ValueError` in words for the user.
    """
    return _SignalReader(netlist, nodes).read(" ".join(text.split()))


def probe_of_node(node: str, netlist: Netlist) -> str:
    """The text for a node's voltage, displacement or temperature."""
    return f"{_PROBES[netlist.domain][0].letter}({node})"


def source_terminals(netlist: Netlist) -> tuple[str, str]:
    """The node into which the source delivers its current, and the one from which it returns."""
    first, second = netlist.source.nodes
    is_voltage = netlist.source.component.law == Law.VOLTAGE_SOURCE
    return (first, second) if is_voltage else (second, first)


def parts_at_source(netlist: Netlist) -> list[Part]:
    """The parts at the driven node, besides the source."""
    driven, _ = source_terminals(netlist)
    return [part for part in netlist.parts if driven in part.nodes and part != netlist.source]


def source_resistor(netlist: Netlist) -> Part | None:
    """The one given resistor that leads on from a voltage source, or None."""
    resistors = [
        part
        for part in parts_at_source(netlist)
        if part.role == Role.GIVEN and _leads_on_from_source(part, netlist)
    ]
    return resistors[0] if len(resistors) == 1 else None


def far_node(resistor: Part, netlist: Netlist) -> str:
    """That node of the source's resistor which is not the source's."""
    first, second = resistor.nodes
    return second if first in netlist.source.nodes else first


def _leads_on_from_source(part: Part, netlist: Netlist) -> bool:
    driven, back = source_terminals(netlist)
    return (
        netlist.source.component.law == Law.VOLTAGE_SOURCE
        and part.component.law == Law.RESISTOR
        and driven in part.nodes
        and back not in part.nodes
    )


class _SignalReader:
    """Gives the names in an expression their meaning in one netlist."""

    def __init__(self, netlist: Netlist, nodes: Collection[str]) -> None:
        self._netlist = netlist
        self._nodes = list(dict.fromkeys([*netlist.nodes(), *(node.lower() for node in nodes)]))
        self._probes = {probe.letter.lower(): probe for probe in _PROBES[netlist.domain]}

    def read(self, text: str) -> Signal:
        if text.count("(") > text.count(")"):
            raise ValueError(
                f"a bracket is not closed in {quoted(text)}; "
                'between braces, put quotes around a signal that has a comma, as in "V(a,b)"'
            )
        if text.lower() in self._nodes:  # even one such as `2` or `in+`
            return self._signal(probe_of_node(text, self._netlist), self._bare_node(text))

        expression = parse_expression(text, _NAME)
        if isinstance(expression, str) and self._is_port_probe(expression):
            return self._signal(text, self._port_probe(expression))
        value = self._evaluate(expression)
        if isinstance(value, float):
            raise ValueError(f"{quoted(text)} names no node; there are {_listed(self._nodes)}")
        return self._signal(text, value)

    def _signal(self, text: str, ratio: _Ratio) -> Signal:
        above = _unit_of_sum(ratio.numerator)
        below = self._netlist.source.component.unit
        if ratio.denominator:
            below = _unit_of_sum(ratio.denominator)
        numerator = _merged_terms(ratio.numerator)
        denominator = _merged_terms(ratio.denominator)
        if not numerator:
            raise ValueError(f"{quoted(text)} is always 0")
        if ratio.denominator and not denominator:
            raise ValueError(f"the denominator of {quoted(text)} is always 0")
        return Signal(text, numerator, denominator, _unit_of_ratio(above, below))

    def _evaluate(self, expression: Expression) -> float | _Ratio:
        if isinstance(expression, Operation):
            left = self._evaluate(expression.left)
            return _combine(expression.operator, left, self._evaluate(expression.right))
        if isinstance(expression, str):
            return self._probe(expression)
        return expression

    def _probe(self, text: str) -> _Ratio:
        name, arguments = _split_probe(text)
        if self._is_port_probe(text):
            raise ValueError(f"{quoted(text)} must stand alone")
        if "(" not in text:
            return self._bare_node(text)

        probe = self._probes.get(name)
        if probe is None:
            known = [f"{each.letter}()" for each in self._probes.values()]
            if self._netlist.domain == "electrical":
                known += ["Zin()", "S11()", "S21()"]
            domain = self._netlist.domain
            raise ValueError(f"{quoted(text)} is no {domain} probe; there are {_listed(known)}")
        if probe.is_through:
            term = _current(self._part(text, arguments))
        else:
            term = Term(1.0, *self._node_pair(text, arguments), power=probe.power)
        return _Ratio((_Reading(term, probe.unit),))

    def _bare_node(self, name: str) -> _Ratio:
        probe = _PROBES[self._netlist.domain][0]
        term = Term(1.0, self._node(name), GROUND, power=probe.power)
        return _Ratio((_Reading(term, probe.unit),))

    def _node(self, name: str) -> str:
        if name.lower() in self._nodes:
            return name.lower()
        if name.lower() == "gnd":
            return GROUND
        raise ValueError(f"there is no node {quoted(name)}; there are {_listed(self._nodes)}")

    def _node_pair(self, text: str, arguments: list[str]) -> tuple[str, str]:
        if len(arguments) not in (1, 2):
            raise ValueError(f"{quoted(text)} needs one node or two")
        low = arguments[1] if len(arguments) == 2 else GROUND
        return self._node(arguments[0]), self._node(low)

    def _part(self, text: str, arguments: list[str]) -> Part:
        if len(arguments) != 1:
            raise ValueError(f"{quoted(text)} needs the name of one part")
        part = self._netlist.part_named(arguments[0])
        probed = [
            each
            for each in self._netlist.parts
            if each.component.is_element or each.component.is_source
        ]
        if part is None or part not in probed:
            fault = (
                "there is no part" if part is None else f"no probe fits the {part.component.name}"
            )
            names = _listed(each.name for each in probed)
            raise ValueError(f"{fault} {quoted(arguments[0])}; there are {names}")
        return part

    def _is_port_probe(self, text: str) -> bool:
        name, _ = _split_probe(text)
        is_node = text.lower() in self._nodes
        return self._netlist.domain == "electrical" and name in _PORT_PROBES and not is_node

    def _port_probe(self, text: str) -> _Ratio:
        name, arguments = _split_probe(text)
        if name == "s11":
            return self._reflection(text, arguments)
        if name == "s21":
            return self._transmission(text, arguments)
        nodes = self._node_pair(text, arguments) if arguments else source_terminals(self._netlist)
        current = _current(self._netlist.source)
        return _Ratio((_Reading(Term(1.0, *nodes), "V"),), (_Reading(current, "A"),))

    def _reflection(self, text: str, arguments: list[str]) -> _Ratio:
        """S11 = 2 V(far) / V(source) - 1."""
        resistor = self._part(text, arguments) if arguments else self._source_resistor("S11")
        if not _leads_on_from_source(resistor, self._netlist):
            raise ValueError(f"{resistor.name} is no resistor in series with a voltage source")
        driven, back = source_terminals(self._netlist)
        terms = Term(2.0, far_node(resistor, self._netlist), back), Term(-1.0, driven, back)
        return _Ratio(tuple(_Reading(term, "V") for term in terms))

    def _transmission(self, text: str, arguments: list[str]) -> _Ratio:
        """S21 = 2 sqrt(Rs / RL) V(RL) / V(source)."""
        load = self._part(text, arguments)
        resistor = self._source_resistor("S21")
        if load.component.law != Law.RESISTOR or load.role != Role.GIVEN or load == resistor:
            raise ValueError(f"S21 needs a load resistor of a given value, and {load.name} is none")
        high, low = load.nodes
        if high == GROUND:
            high, low = low, high
        term = Term(2 * math.sqrt(resistor.value / load.value), high, low)
        return _Ratio((_Reading(term, "V"),))

    def _source_resistor(self, probe: str) -> Part:
        resistor = source_resistor(self._netlist)
        if resistor is None:
            raise ValueError(
                f"{probe} needs a voltage source with one resistor of a given value in series"
            )
        return resistor


def _split_probe(text: str) -> tuple[str, list[str]]:
    """Turn `V(a, b)` into "v" and ["a", "b"]."""
    name, _, inside = text.partition("(")
    return name.strip().lower(), re.findall(r"[^\s,)]+", inside)


def _current(part: Part) -> Term:
    high, low = part.nodes
    return Term(1.0, high, low, part.name)


def _combine(operator: str, left: float | _Ratio, right: float | _Ratio) -> float | _Ratio:
    if isinstance(right, float) and operator in "*/":
        if operator == "/" and right == 0:
            raise ValueError("it divides by 0")
        factor = right if operator == "*" else 1 / right
        return left * factor if isinstance(left, float) else _scaled(left, factor)
    if isinstance(left, float) or isinstance(right, float):
        if isinstance(left, float) and isinstance(right, _Ratio) and operator == "*":
            return _scaled(right, left)
        raise ValueError(_FORM)

    if left.denominator or right.denominator or operator in "*^":
        raise ValueError(f"{_FORM}, as in (V(a) - V(b)) / I(R1)")
    if operator == "/":
        return _Ratio(left.numerator, right.numerator)
    sign = 1.0 if operator == "+" else -1.0
    return _Ratio(left.numerator + _scaled(right, sign).numerator)


def _scaled(ratio: _Ratio, factor: float) -> _Ratio:
    readings = []
    for term, unit in ratio.numerator:
        coefficient = factor * term.coefficient
        if coefficient != 0 and not 1e-100 < abs(coefficient) < 1e100:
            raise ValueError("a factor is outside the magnitudes 1e-100 to 1e100")
        readings.append(_Reading(term._replace(coefficient=coefficient), unit))
    return _Ratio(tuple(readings), ratio.denominator)


def _merged_terms(readings: tuple[_Reading, ...]) -> tuple[Term, ...]:
    """One term for each probe that does not cancel out."""
    sums: dict[Term, float] = {}
    for term, _ in readings:
        if term.high != term.low:
            probe = term._replace(coefficient=1.0)
            sums[probe] = sums.get(probe, 0.0) + term.coefficient
    return tuple(probe._replace(coefficient=total) for probe, total in sums.items() if total != 0)


def _unit_of_sum(readings: tuple[_Reading, ...]) -> str:
    """A factor may stand for a unit, as in V(a) - 50*I(R1), so the terms without one decide."""
    units = list(dict.fromkeys(unit for term, unit in readings if abs(term.coefficient) == 1))
    if len(units) > 1:
        raise ValueError(f"it adds {units[0]} to {units[1]}, with no factor to convert them")
    return units[0] if units else readings[0].unit


def _unit_of_ratio(above: str, below: str) -> str:
    if above == below:
        return ""
    sides = [f"({unit})" if "/" in unit else unit for unit in (above, below)]
    return _NAMED_RATIOS.get((above, below), "/".join(sides))


def _listed(names: Iterable[str]) -> str:
    listed = list(names)
    if len(listed) > _MOST_NAMES_IN_ERROR:
        listed[_MOST_NAMES_IN_ERROR:] = ["..."]
    return ", ".join(listed)
