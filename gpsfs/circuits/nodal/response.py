"""A circuit's response with its derivatives, for Python."""

from typing import NamedTuple

import numpy as np

from gpsfs.circuits.nodal.elimination import read_signal, solve
from gpsfs.circuits.nodal.equations import set_up
from gpsfs.circuits.nodal.slopes import differentiate
from gpsfs.circuits.nodal.system import Equations, NodalSystem, in_lane, put
from gpsfs.jit.dispatch import for_types_of
from gpsfs.jit.lanes import WIDTH, ComplexLanes, broadcast, load
from gpsfs.jit.policy import Array, inlined, kernel


class Response(NamedTuple):
    """A signal H at some frequencies. All of it is complex."""

    values: Array  # [frequency]
    by_frequency: Array  # [frequency]: d(log H) / d(log s)
    by_column: Array  # [column, frequency]: d(log H) / dx, where a value goes as 10^x


class Analyser:
    """Gives the signals of one circuit, whose `terms` make up their numerators and denominators."""

    def __init__(self, parts: Array, terms: Array) -> None:
        nodes = int(parts["nodes"].max()) + 1
        self._columns = int(parts["column"].max()) + 1
        self._system = NodalSystem.empty(nodes, len(parts), len(terms))
        self._is_valid = _set_up(self._system.equations, parts, nodes, terms)

        # To look up the types of the system's arrays at each call would take a seventh of it.
        example = (self._system, (0, 0), np.empty(0), np.empty((0, 0), complex))
        self._fill_rows = for_types_of(_fill_rows, example)

    def response(self, sums: tuple[int, int], omegas: Array) -> Response:
        """The ratio of two sums at frequencies above 0, in rad/s; NaN for an invalid circuit."""
        rows = np.empty((2 + self._columns, len(omegas)), complex)
        if self._is_valid:
            self._fill_rows(self._system, sums, np.array(omegas, float), rows)
        else:
            rows[:] = np.nan
        return Response(rows[0], rows[1], rows[2:])


@kernel
def _set_up(equations: Equations, parts: Array, nodes: int, terms: Array) -> bool:
    return set_up(equations, parts, nodes, terms, 1.0)


@kernel
def _fill_rows(system: NodalSystem, sums: tuple[int, int], omegas: Array, rows: Array) -> None:
    """Fill `rows` with the fields of a `Response`, one after another."""
    numerator, denominator = sums
    spare = system.solution.spare
    for start in range(0, len(omegas), WIDTH):
        count = min(WIDTH, len(omegas) - start)
        for lane in range(WIDTH):
            spare[lane] = omegas[start + min(lane, count - 1)]
        solve(system, ComplexLanes(broadcast(0.0), load(spare, 0)))

        put(spare, 0, read_signal(system, numerator, denominator))
        _copy_lanes(spare, 0, rows[0, start : start + count])
        put(spare, 0, differentiate(system, numerator, denominator))
        _copy_lanes(spare, 0, rows[1, start : start + count])
        for column in range(len(rows) - 2):
            row = rows[2 + column, start : start + count]
            _copy_lanes(system.solution.column_slopes, column, row)


@inlined
def _copy_lanes(source: Array, index: int, target: Array) -> None:
    for lane in range(len(target)):
        target[lane] = in_lane(source, index, lane)
