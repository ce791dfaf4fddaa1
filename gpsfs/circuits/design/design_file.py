"""The netlist in a `design.json`, and any design that `gpsfs eval` is given."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from pydantic import ConfigDict

from gpsfs.circuits.bondgraph.notation import MAX_DESIGN_BYTES
from gpsfs.circuits.netlist.cards import node_named
from gpsfs.circuits.netlist.components import COMPONENTS, WIRE, Component, Law
from gpsfs.circuits.netlist.connections import misconnections
from gpsfs.circuits.netlist.netlist import GROUND, MAX_PARTS, Netlist, OpampModel, Part, Role
from gpsfs.circuits.netlist.reading import read_netlist
from gpsfs.circuits.wiring.rules import MAX_ADDED_PARTS
from gpsfs.config.errors import Fault, InputError, Origin, quoted, raise_faults
from gpsfs.config.settings import Settings, key, required
from gpsfs.config.sources import decode_text, read_bytes
from gpsfs.config.validation import validate

_NODE_COUNTS = {Law.OPAMP: 3, Law.AMPLIFIER: 4, Law.TRANSCONDUCTOR: 4}


class _SavedPart(Settings):
    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True, allow_inf_nan=False)

    name: str
    kind: str
    nodes: list[str]
    value: float = 1.0
    loss: float = key(0.0, "", ge=0)
    gbw: float | None = key(None, "", gt=0)


class _SavedDesign(Settings):
    """`design.json`, whose other contents are results."""

    model_config = ConfigDict(extra="ignore")

    netlist: list[_SavedPart] = required("", max_length=MAX_PARTS + 2 * MAX_ADDED_PARTS)


def netlist_document(netlist: Netlist) -> dict[str, Any]:
    """A netlist in the form of `design.json`."""
    entries = []
    for part in netlist.parts:
        component = part.component
        entry: dict[str, Any] = {"name": part.name, "kind": component.name}
        entry["nodes"] = list(part.nodes)
        if not component.is_source and component != WIRE:
            entry |= {"value": part.value, "unit": component.unit}
        if part.loss:
            entry["loss"] = part.loss
        if part.bandwidth:
            entry["gbw"] = part.bandwidth
        entries.append(entry | {"origin": part.role.value})
    return {"domain": netlist.domain, "netlist": entries}


def read_design(path: Path, given: Netlist, free: list[str], opamp: OpampModel) -> Netlist:
    """The circuit in a `design.json` or in a SPICE file, with roles that follow from `given`."""
    text = decode_text(read_bytes(path, MAX_DESIGN_BYTES), path)
    if text.lstrip().startswith("{"):
        netlist = _from_json(text, Origin(str(path)), given.domain, opamp)
    else:
        netlist = read_netlist(text, given.domain, Origin(str(path), 1), opamp)

    parts = []
    for part in netlist.parts:
        original = given.part_named(part.name)
        if original is None and not part.component.is_source:
            part = part._replace(role=Role.ADDED)
        elif original is not None and original.name in free:
            part = part._replace(role=Role.TUNED)
        parts.append(part)
    return Netlist(tuple(parts), given.domain)


def without_probes(design: Netlist, measured: Collection[str]) -> Netlist:
    """Drop the cards by which an export shows a sum: transconductors into a resistor of their own.

    They load nothing, so they are no parts. `measured` are the nodes that goals look at.
    """
    parts = list(design.parts)
    for node in design.nodes():
        there = [part for part in parts if node in part.nodes]
        others = [part for part in there if part.component.law != Law.TRANSCONDUCTOR]
        is_fed_only = all(set(part.nodes[:2]) == {GROUND, node} for part in there)
        is_read = node in measured or any(node in part.nodes[2:] for part in there)
        if is_fed_only and not is_read and len(there) > len(others) == 1:
            parts = [part for part in parts if part not in there]
    return Netlist(tuple(parts), design.domain)


def _from_json(text: str, origin: Origin, domain: str, opamp: OpampModel) -> Netlist:
    try:
        saved = validate(_SavedDesign, json.loads(text), known=[]).netlist
        parts = [_part(each, domain, opamp) for each in saved]
    except (ValueError, RecursionError) as error:
        raise InputError(Fault(f"not a valid design: {error}", origin=origin)) from None
    except InputError as error:
        raise InputError(*(fault._replace(origin=origin) for fault in error.faults)) from None

    if sum(part.component.is_source for part in parts) != 1:
        raise InputError(Fault("a design needs exactly one source", origin=origin))
    nodes = [node for part in parts for node in part.nodes]  # which may all be left open
    faults = misconnections(parts, nodes)
    raise_faults(Fault(f"{part.name}: {cause}", origin=origin) for part, cause in faults)
    return Netlist(tuple(parts), domain)


def _part(saved: _SavedPart, domain: str, opamp: OpampModel) -> Part:
    component = _component(saved, domain)
    nodes = tuple(node_named(node) for node in saved.nodes)
    count = _NODE_COUNTS.get(component.law, 2)
    if len(nodes) != count:
        raise ValueError(f"{quoted(saved.name)} needs {count} nodes")
    if component.law in (Law.VOLTAGE_SOURCE, Law.AMPLIFIER) and nodes[1] != GROUND:
        raise ValueError(f"the second node of {quoted(saved.name)} must be 0")
    if saved.value == 0 or (saved.value < 0 and component.is_element):
        raise ValueError(f"{quoted(saved.name)} needs a positive value")
    bandwidth = (saved.gbw or opamp.bandwidth) if component.law == Law.OPAMP else 0.0
    return Part(saved.name, component, nodes, saved.value, loss=saved.loss, bandwidth=bandwidth)


def _component(saved: _SavedPart, domain: str) -> Component:
    for component in (*COMPONENTS[domain].values(), WIRE):
        if component.name == saved.kind:
            return component
    raise ValueError(f"{quoted(saved.name)} is a {quoted(saved.kind)}, which is no {domain} part")
