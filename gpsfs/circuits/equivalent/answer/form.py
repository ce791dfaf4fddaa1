"""A circuit in the order, and with the names, that the field writes.

In series, the leads come first, then the arcs from the fastest to the slowest, and then diffusion
and blocking: `L0-R0-p(R1,CPE1)-p(R2,CPE2)-Wo1`.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from gpsfs.circuits.equivalent.model.circuit import (
    Circuit,
    Element,
    Group,
    elements_of,
    parameters_of,
)
from gpsfs.circuits.equivalent.model.elements import FOSTER_TERM, Role
from gpsfs.circuits.equivalent.model.response import response_of
from gpsfs.jit.policy import Array

_OMEGAS = np.geomspace(1e-10, 1e16, 160)
_ARC_RANK = 1.5  # between the roles of a resistor and of diffusion


# Each parameter's constants by its name. Each array is by solution, or by measurement.
_Columns: TypeAlias = dict[str, Array]


def in_usual_form(found: Circuit, constants: Array) -> tuple[Circuit, Array]:
    """A circuit that the search has found, sorted and renamed, and where its parameters were.

    The constants are by [measurement, parameter].
    """
    columns = _columns(found, constants)
    circuit = _sorted(found, columns)
    order = np.array([list(columns).index(each.name) for each in parameters_of(circuit)])
    leads = circuit.members if isinstance(circuit, Group) and not circuit.is_parallel else ()
    return _renamed(circuit, _names(circuit, leads)), order


def with_fastest_first(circuit: Circuit, constants: Array, lower: Array, upper: Array) -> Array:
    """The constants by [solution, parameter], with members of one form in the order of speed.

    Those swap their values, unless that would take one beyond its bounds.
    """
    constants = constants.copy()
    names = list(_columns(circuit, constants))
    for members in _members_of_one_form(circuit):
        places = np.array([[names.index(name) for name in _form_of(each)[1]] for each in members])
        log_times = [_log_times(each, _columns(circuit, constants)) for each in members]
        for solution, order in zip(constants, np.argsort(log_times, axis=0).T, strict=True):
            swapped = solution[places[order]]
            if np.all((lower[places] <= swapped) & (swapped <= upper[places])):
                solution[places] = swapped
    return constants


def _columns(circuit: Circuit, constants: Array) -> _Columns:
    names = [parameter.name for parameter in parameters_of(circuit)]
    return dict(zip(names, constants.T, strict=True))


def _members_of_one_form(circuit: Circuit) -> Iterator[list[Circuit]]:
    """Each set of two or more in one group, with the inner groups first."""
    if isinstance(circuit, Element):
        return
    members_by_form = defaultdict(list)
    for member in circuit.members:
        yield from _members_of_one_form(member)
        members_by_form[_form_of(member)[0]].append(member)
    yield from (members for members in members_by_form.values() if len(members) > 1)


def _form_of(circuit: Circuit) -> tuple[str, list[str]]:
    """A text that is the same for p(R1,C1) and p(C2,R2), and the parameters' names in its order."""
    if isinstance(circuit, Element):
        return circuit.kind.name, [parameter.name for parameter in parameters_of(circuit)]
    members = sorted(map(_form_of, circuit.members), key=lambda member: member[0])
    text = " ".join(form for form, _ in members)
    return f"({text})", [name for _, names in members for name in names]


def _sorted(circuit: Circuit, columns: _Columns) -> Circuit:
    if isinstance(circuit, Element):
        return circuit
    members = [_sorted(member, columns) for member in circuit.members]
    rank = _rank_in_parallel if circuit.is_parallel else _rank_in_series
    members.sort(key=lambda member: (rank(member), np.median(_log_times(member, columns))))
    return circuit._replace(members=tuple(members))


def _rank_in_series(member: Circuit) -> float:
    return member.kind.role if isinstance(member, Element) else _ARC_RANK


def _rank_in_parallel(member: Circuit) -> float:
    """Resistive branches, then single elements, and last a branch that holds further arcs."""
    if isinstance(member, Element):
        return -1 if member.kind.role == Role.RESISTIVE else member.kind.role
    has_arcs = any(isinstance(inner, Group) for inner in member.members)
    return len(Role) if has_arcs else -0.5


def _log_times(part: Circuit, columns: _Columns) -> Array:
    """For each set of values, the logarithm of the time around which the real part changes."""
    rows = np.column_stack([columns[parameter.name] for parameter in parameters_of(part)])
    if isinstance(part, Element) and part.kind == FOSTER_TERM:
        return rows[:, 1]
    log_omegas = (np.log(_OMEGAS[1:]) + np.log(_OMEGAS[:-1])) / 2
    log_times = []
    for constants in rows:
        changes = np.abs(np.diff(response_of(part, constants, _OMEGAS).impedance.real))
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
