"""A circuit's response with its derivatives, for Python."""

from typing import NamedTuple

import numpy as np

from gpsfs.circuits.nodal.elimination import read_signal, solve
from gpsfs.circuits.nodal.equations import set_up
from gpsfs.circuits.nodal.slopes import differentiate
from gpsfs.circuits.nodal.system import NodalSystem, get
from gpsfs.jit.lanes import WIDTH, ComplexLanes, broadcast, load, padded_length, store
from gpsfs.jit.policy import Array, inlined, kernel


class Response(NamedTuple):
    """A signal H at some frequencies. All of it is complex."""

    values: Array  # [frequency]
    by_frequency: Array  # [frequency]: d(log H) / d(log s)
    by_column: Array  # [column, frequency]: d(log H) / dx, where a value goes as 10^x


class Analyser:
    """Gives the signals of one circuit, whose `terms` make up their numerators and denominators."""

    def __init__(self, parts: Array, terms: Array) -> None:
        self._parts = parts
        self._terms = terms
        self._nodes = int(parts["nodes"].max()) + 1
        self._columns = int(parts["column"].max()) + 1
        self._system = NodalSystem.empty(self._nodes, len(parts), len(terms))

    def response(self, sums: tuple[int, int], omegas: Array) -> Response:
        """The ratio of two sums at frequencies above 0, in rad/s; NaN for an invalid circuit."""
        padded = np.ones(padded_length(len(omegas)))
        padded[: len(omegas)] = omegas
        planes = np.empty((2, 2 + self._columns, len(padded)))
        circuit = (self._parts, self._nodes, self._terms)
        if not _fill_planes(self._system, *circuit, sums, padded, len(omegas), planes):
            planes[:] = np.nan

        rows = np.empty((2 + self._columns, len(omegas)), complex)
        rows.real, rows.imag = planes[:, :, : len(omegas)]
        return Response(rows[0], rows[1], rows[2:])


@kernel
def _fill_planes(
    system: NodalSystem,
    parts: Array,
    nodes: int,
    terms: Array,
    sums: tuple[int, int],
    omegas: Array,
    count: int,
    planes: Array,
) -> bool:
    """Fill `planes` with the real and the imaginary parts of a `Response`'s rows."""
    if not set_up(system.equations, parts, nodes, terms, 1.0):
        return False
    numerator, denominator = sums
    for start in range(0, count, WIDTH):
        solve(system, ComplexLanes(broadcast(0.0), load(omegas, start)))
        _store_row(planes, 0, start, read_signal(system, numerator, denominator))
        _store_row(planes, 1, start, differentiate(system, numerator, denominator))
        for column in range(planes.shape[1] - 2):
            _store_row(planes, 2 + column, start, get(system.solution.column_slopes, column))
    return True


@inlined
def _store_row(planes: Array, row: int, start: int, value: ComplexLanes) -> None:
    store(planes[0, row], start, value.re)
    store(planes[1, row], start, value.im)
