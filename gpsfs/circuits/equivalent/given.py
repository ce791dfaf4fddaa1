"""A circuit that the user gives, and the key `app.values`, which fixes or bounds its parameters."""

import math
import re
from collections.abc import Mapping
from typing import Annotated, Any, TypeAlias

from pydantic import PlainSerializer, PlainValidator

from gpsfs.circuits.equivalent.model.circuit import Parameter, parameters_of
from gpsfs.circuits.equivalent.model.notation import read_circuit
from gpsfs.circuits.equivalent.search.ranges import Extent, Range
from gpsfs.circuits.equivalent.search.space import GivenCircuit
from gpsfs.config.errors import Fault, InputError, quoted
from gpsfs.config.key_tree import NAME_STEP
from gpsfs.config.values import TypeName, parse_quantity

_SMALLEST_VALUE = 1e-40
_LARGEST_VALUE = 1e40
_LOG_ROOM = math.log(1e6)  # how far an open range reaches from its one bound, at least
_INFINITY = r"(?i)\+?\.?inf(inity)?|∞"

Limits: TypeAlias = tuple[float, float]


def _parse_limits(name: str, value: object) -> Limits:
    """One value, or two as `[1, 10]` or `1 to 10`. A bound of 0 or inf leaves that side open."""
    words = value if isinstance(value, list) else re.split(r" to |\.\.", str(value))
    try:
        numbers = [_parse_bound(str(word).strip()) for word in words]
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    if len(numbers) not in (1, 2) or numbers[0] > numbers[-1]:
        raise ValueError(f"{name}: expected a value, or [least, greatest], not {quoted(value)}")
    if numbers[-1] == 0 or numbers[0] == math.inf:
        raise ValueError(f"{name} can't be {numbers[-1]:g}; take the element out of the circuit")
    return numbers[0], numbers[-1]


def _parse_bound(text: str) -> float:
    if re.fullmatch(_INFINITY, text):
        return math.inf
    number = parse_quantity(text)
    if number != 0 and not _SMALLEST_VALUE <= number <= _LARGEST_VALUE:
        raise ValueError(f"must be from {_SMALLEST_VALUE:g} to {_LARGEST_VALUE:g}, not {text}")
    return number


def _parse_all_limits(value: object) -> dict[str, Limits]:
    if not isinstance(value, dict) or NAME_STEP in value:
        raise ValueError("expected values by name, such as {R0: 0.1, CPE1_1: [0.7, 1]}")
    return {name: _parse_limits(name, own) for name, own in value.items()}


ParameterLimits = Annotated[
    Any,
    PlainValidator(_parse_all_limits),
    PlainSerializer(lambda limits: {name: list(map(repr, own)) for name, own in limits.items()}),
    TypeName("a number or a pair, per parameter"),
]


def given_circuit(text: str | None, limits: Mapping[str, Limits]) -> GivenCircuit | None:
    """The circuit with its limits, by its parameters' own names. Keys arrive in lower case."""
    if text is None:
        if limits:
            raise InputError(Fault("needs app.circuit, whose parameters it names", "app.values"))
        return None

    circuit = read_circuit(text)
    parameters = {parameter.name.lower(): parameter for parameter in parameters_of(circuit)}
    for name, (least, greatest) in limits.items():
        if name not in parameters:
            known = ", ".join(parameter.name for parameter in parameters.values())
            cause = f"the circuit has no parameter {quoted(name)}; it has {known}"
            raise InputError(Fault(cause, "app.values"))
        if not parameters[name].is_logarithmic and (least > 1 or 1 < greatest < math.inf):
            cause = f"{parameters[name].name} is an exponent, which is at most 1"
            raise InputError(Fault(cause, "app.values"))
    return GivenCircuit(circuit, {parameters[name].name: own for name, own in limits.items()})


def given_ranges(given: GivenCircuit, extent: Extent) -> dict[str, Range]:
    """The range of each parameter's constant: the data's, where the user has set no limit."""
    ranges = {}
    for parameter in parameters_of(given.circuit):
        usual = extent.range_of(parameter.element.kind, parameter.shape)
        least, greatest = given.limits.get(parameter.name, (0.0, math.inf))
        ranges[parameter.name] = _limited(usual, parameter, least, greatest)
    return ranges


def _limited(usual: Range, parameter: Parameter, least: float, greatest: float) -> Range:
    if not parameter.is_logarithmic:
        return usual.within(least, min(greatest, usual.upper))
    lower = math.log(least) if least > 0 else min(usual.lower, math.log(greatest) - _LOG_ROOM)
    upper = math.log(greatest) if greatest < math.inf else max(usual.upper, lower + _LOG_ROOM)
    return usual.within(lower, upper)
