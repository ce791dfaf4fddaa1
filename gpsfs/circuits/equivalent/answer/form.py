"""A circuit in the order, and with the names, that the field writes.

In series, the leads come first, then the arcs from the fastest to the slowest, and then diffusion
and blocking: `L0-R0-p(R1,CPE1)-p(R2,CPE2)-Wo1`.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Set
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.equivalent.model.circuit import (
    Circuit,
    Element,
    Group,
    codes_of,
    elements_of,
    parameters_of,
)
from gpsfs.circuits.equivalent.model.elements import FOSTER_TERM, Role
from gpsfs.circuits.equivalent.model.response import response_of
from gpsfs.jit.policy import Array

_OMEGAS = np.geomspace(1e-10, 1e16, 160)
_ARC_RANK = 1.5  # between the roles of a resistor and of diffusion


class Valued(NamedTuple):
    """A circuit with its values for each measurement."""

    circuit: Circuit
    constants: Array  # [measurement, parameter]

    def members(self) -> list["Valued"]:
        """The members of a group."""
        assert isinstance(self.circuit, Group)
        members = self.circuit.members
        ends = np.cumsum([len(parameters_of(member)) for member in members])
        return list(map(Valued, members, np.hsplit(self.constants, ends[:-1])))


def in_usual_form(found: Valued) -> Valued:
    """A circuit that the search has found, sorted and renamed."""
    circuit, constants = with_fastest_first(_sorted(found), pinned=set())
    leads = circuit.members if isinstance(circuit, Group) and not circuit.is_parallel else ()
    return Valued(_renamed(circuit, _names(circuit, leads)), constants)


def with_fastest_first(valued: Valued, pinned: Set[str]) -> Valued:
    """The same circuit, in which members of one form have swapped values to be in order of speed.

    A member with a `pinned` parameter keeps its own.
    """
    if isinstance(valued.circuit, Element):
        return valued
    members = [with_fastest_first(member, pinned) for member in valued.members()]
    places_by_form = defaultdict(list)
    for place, (circuit, _) in enumerate(members):
        if not any(parameter.name in pinned for parameter in parameters_of(circuit)):
            places_by_form[tuple(codes_of(circuit))].append(place)

    constants = [member.constants for member in members]
    for places in places_by_form.values():
        if len(places) < 2:
            continue
        stacked = np.array([constants[place] for place in places])
        order = np.argsort([_log_times(members[place]) for place in places], axis=0, kind="stable")
        for place, chosen in zip(places, order, strict=True):
            constants[place] = stacked[chosen, np.arange(len(chosen))]
    return Valued(valued.circuit, np.hstack(constants))


def _sorted(valued: Valued) -> Valued:
    if isinstance(valued.circuit, Element):
        return valued
    members = [_sorted(member) for member in valued.members()]
    rank = _rank_in_parallel if valued.circuit.is_parallel else _rank_in_series
    members.sort(key=lambda member: (rank(member.circuit), np.median(_log_times(member))))
    group = valued.circuit._replace(members=tuple(member.circuit for member in members))
    return Valued(group, np.hstack([member.constants for member in members]))


def _rank_in_series(member: Circuit) -> float:
    return member.kind.role if isinstance(member, Element) else _ARC_RANK


def _rank_in_parallel(member: Circuit) -> float:
    """Resistive branches, then single elements, and last a branch that holds further arcs."""
    if isinstance(member, Element):
        return -1 if member.kind.role == Role.RESISTIVE else member.kind.role
    has_arcs = any(isinstance(inner, Group) for inner in member.members)
    return len(Role) if has_arcs else -0.5


def _log_times(valued: Valued) -> Array:
    """For each measurement, the logarithm of the time around which the real part changes."""
    if isinstance(valued.circuit, Element) and valued.circuit.kind == FOSTER_TERM:
        return valued.constants[:, 1]
    log_omegas = (np.log(_OMEGAS[1:]) + np.log(_OMEGAS[:-1])) / 2
    log_times = []
    for constants in valued.constants:
        changes = np.abs(np.diff(response_of(valued.circuit, constants, _OMEGAS).impedance.real))
        log_times.append(-(changes @ log_omegas) / max(changes.sum(), np.finfo(float).tiny))
    return np.array(log_times)


def _names(circuit: Circuit, leads: tuple[Circuit, ...]) -> Iterator[str]:
    """An inductor or a resistor in series with all else has the number 0."""
    counts: Counter[str] = Counter()
    for element in elements_of(circuit):
        kind = element.kind.name
        is_lead = element in leads and kind in ("L", "R")
        if is_lead and kind + "0" not in counts:
            counts[kind + "0"] = 1
            yield kind + "0"
        else:
            counts[kind] += 1
            yield f"{kind}{counts[kind]}"


def _renamed(circuit: Circuit, names: Iterator[str]) -> Circuit:
    if isinstance(circuit, Element):
        return circuit._replace(name=next(names))
    return circuit._replace(members=tuple(_renamed(member, names) for member in circuit.members))
