"""The keys under `app` for `problem: circuit`. `search_space.py` checks them further."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BeforeValidator, PlainSerializer, PlainValidator

from gpsfs.circuits.growth.embryo import Embryo
from gpsfs.circuits.growth.settings import parse_range, parse_series
from gpsfs.circuits.netlist.cards import node_named
from gpsfs.circuits.specification.amounts import Frequency, parse_amount
from gpsfs.circuits.specification.settings import Goals
from gpsfs.circuits.wiring.rules import MAX_ADDED_PARTS, MAX_TERMINALS
from gpsfs.config.errors import quoted
from gpsfs.config.key_tree import NAME_STEP
from gpsfs.config.settings import Settings, group, key, required
from gpsfs.config.values import (
    AnyCase,
    Flag,
    Percentage,
    TypeName,
    existing_file,
    parse_quantity,
    parse_whole,
    parse_words,
)

ALL_KINDS = "all"  # stands for a value that is given for every kind of part at once


class Quality(NamedTuple):
    """A part's Q at one frequency."""

    q: float
    omega: float
    text: str

    def __str__(self) -> str:
        return self.text


def _parse_netlist(value: object) -> str | Path:
    """Several lines are the netlist itself, and one line is the name of its file."""
    if isinstance(value, list):  # of cards
        return "\n".join(map(str, value)) + "\n"
    if isinstance(value, str) and "\n" in value:
        return value
    try:
        return existing_file(value)
    except ValueError as error:
        raise ValueError(
            f"{error}; to give the cards here, write `netlist: |` above them"
        ) from None


def _parse_nodes(value: object) -> tuple[str, ...]:
    nodes = tuple(dict.fromkeys(node_named(word) for word in parse_words(value)))
    if not 2 <= len(nodes) <= MAX_TERMINALS:
        raise ValueError(f"expected from 2 to {MAX_TERMINALS} nodes, not {quoted(value)}")
    return nodes


def _parse_quality(value: object) -> Quality:
    match = re.fullmatch(r"(.+?)\s*(?:at|@)\s*(.+)", str(value).strip()[:100], re.IGNORECASE)
    if not match:
        raise ValueError(f"expected a Q and its frequency, as in 100 at 7.15M, not {quoted(value)}")
    q = parse_quantity(match[1])
    frequency = parse_amount(match[2])
    if not (q > 0 and frequency.value > 0 and frequency.unit in ("", "Hz", "rad/s")):
        raise ValueError(f"expected a Q and a frequency above 0, not {quoted(value)}")
    return Quality(q, frequency.omega, match[0])


def _parse_resistance(value: object) -> float:
    amount = parse_amount(value)
    if amount.value < 0 or amount.unit not in ("", "Ω"):
        raise ValueError(f"expected a resistance, not {quoted(value)}")
    return amount.value


def _parse_part_count(value: object) -> int:
    count = parse_whole(value)
    if not 0 <= count <= MAX_ADDED_PARTS:
        raise ValueError(f"must be from 0 to {MAX_ADDED_PARTS}, not {count}")
    return count


def _by_kind(parse: Callable[[object], Any]) -> PlainValidator:
    """Reads a key that is set for all kinds at once, kind by kind, or both."""

    def parse_all(value: object) -> dict[str, Any]:
        by_name = value if isinstance(value, dict) else {ALL_KINDS: value}
        return {
            ALL_KINDS if name == NAME_STEP else name.lower(): parse(own)
            for name, own in by_name.items()
        }

    return PlainValidator(parse_all)


_AS_TEXT = PlainSerializer(lambda by_name: {name: str(own) for name, own in by_name.items()})
_Netlist = Annotated[Any, PlainValidator(_parse_netlist), PlainSerializer(str)]
_Nodes = Annotated[tuple[str, ...], BeforeValidator(_parse_nodes), TypeName("list")]
_Words = Annotated[tuple[str, ...], BeforeValidator(parse_words), TypeName("list")]
_Ranges = Annotated[
    Any, _by_kind(parse_range), _AS_TEXT, TypeName("two values, overall, per kind or per free part")
]
_Series = Annotated[
    Any, _by_kind(parse_series), _AS_TEXT, TypeName("a series, overall, per kind or per free part")
]
_Counts = Annotated[
    Any, _by_kind(_parse_part_count), _AS_TEXT, TypeName("integer, overall or per kind")
]
_Qualities = Annotated[
    Any, _by_kind(_parse_quality), _AS_TEXT, TypeName("Q at a frequency, per kind")
]
_Resistances = Annotated[Any, _by_kind(_parse_resistance), _AS_TEXT, TypeName("number, per kind")]


class OpampSettings(Settings):
    """The keys under `app.opamp`."""

    gain: Annotated[float, BeforeValidator(parse_quantity), TypeName("number")] = key(
        1e5, "An op-amp's gain at DC.", gt=1, le=1e9
    )
    gbw: Frequency = key("10M", "Its gain-bandwidth product in Hz.", validate_default=True)
    spread: Percentage = key(
        1.0, "How much more of both an added op-amp may have, without spoiling the design.", le=100
    )


class DesignSettings(Settings):
    """The keys under `app` for `problem: circuit`."""

    netlist: Annotated[_Netlist | None, TypeName("lines, or file")] = key(
        None, "The given circuit as SPICE cards, or the file that has them."
    )
    embryo: Annotated[Embryo, TypeName("nodes, bonds, sites, output")] | None = key(
        None, "A given bond graph, in place of a netlist."
    )
    domain: AnyCase[Literal["electrical", "mechanical", "thermal"]] = key(
        "electrical", "What the cards, the signals and the units stand for."
    )
    goals: Goals = required("")  # the keys of a goal have the help

    connect: _Nodes | None = key(
        None, "The nodes that added parts may attach to; if not set, none are added."
    )
    free: _Words = key((), "The given parts whose values are tuned, or all.")
    elements: _Words | None = key(
        None, "The kinds that may be added, such as R C opamp; if not set, the passive ones."
    )
    max_parts: _Counts = key(
        {}, f"The most parts that are added; never more than {MAX_ADDED_PARTS}."
    )
    topology: AnyCase[Literal["any", "ladder"]] = key(
        "any", "A ladder has no bridges: no loop of added parts avoids the ground."
    )
    grounded_capacitors: Flag = key(False, "Add capacitors only with one end at the ground.")
    value_range: _Ranges = key(
        {}, "The bounds of added and tuned values; where not set, practical ones."
    )
    series: _Series = key({}, "Those values come from E6, E12, E24, E48, E96 or E192.")
    q: _Qualities = key({}, "The loss of inductors or capacitors, such as {L: 100 at 7.15M}.")
    esr: _Resistances = key({}, "Or their series resistance, whatever their value.")
    opamp: OpampSettings = group(OpampSettings)
    part_tolerance: Percentage = key(
        0.0, "How far added and tuned values may be off when the circuit is built.", le=0.5
    )
    min_yield: Percentage = key(
        0.99, "The share of such circuits that must meet the goals.", ge=0.5, le=0.999
    )
