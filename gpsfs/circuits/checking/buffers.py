"""The working memory for judging a circuit, and the poles that several goals need."""

from typing import Any, NamedTuple

import numpy as np

from gpsfs.circuits.analysis.aberth import Roots
from gpsfs.circuits.checking.limits import TURNS, LimitTable
from gpsfs.circuits.goals.goal import is_of_step
from gpsfs.circuits.goals.pairing import Pairing
from gpsfs.circuits.nodal.elimination import solve
from gpsfs.circuits.nodal.roots import NOT_FOUND, RootFinder, find_roots
from gpsfs.circuits.nodal.slopes import differentiate
from gpsfs.circuits.nodal.system import NodalSystem, complex_row
from gpsfs.jit.lanes import WIDTH, ComplexLanes, aligned_zeros, all_lanes, broadcast, lane_numbers
from gpsfs.jit.policy import Array, helper

_SPARE_ROOTS = 8  # a signal's powers of s can add some at 0
_BEYOND_ZEROS = 1e13  # in rad/s
_BEYOND_POLES = 1e3

# What is known of the circuit at hand. A sum or a limit is NONE until its results have been found.
_KNOWN = np.dtype(
    [(name, "i8") for name in ("pole_sum", "poles", "poles_at_origin", "zeros", "zeros_at_origin")]
    + [(name, "i8") for name in ("step_numerator", "step_denominator", "circles", "candidates")]
    + [("final_value", "f8"), ("has_pole_at_origin", "i8")]
)
# Its speed is the magnitude of its centre, and none of its nodes decays more slowly than `decay`.
_CIRCLE = np.dtype([("speed", "f8"), ("decay", "f8"), ("poles", "i8")])


class Rows(NamedTuple):
    """The results for one circuit."""

    violations: Array  # [row]; minus infinity where a row is not in use
    slopes: Array  # [row, column]; it has no rows if they are not wanted


class BandBuffers(NamedTuple):
    """For goals in frequency."""

    points: Array  # [row]: the grid, with some points moved onto the peaks of the violation
    peaks: Array  # [row]: the violation of the peak that its point has been moved onto
    omegas: Array  # [lane]: of the block that was measured last
    violations: Array  # [lane]
    imaginary: Array  # [lane]
    sample_omegas: Array  # a panel of the sweep, after the last two samples of the one before
    sample_violations: Array


class StepBuffers(NamedTuple):
    """For goals in time; `step_response.py` explains the circles."""

    nodes: Array  # [circle] of complex lanes
    weights: Array  # [circle] of complex lanes
    weight_slopes: Array  # [circle, column] of complex lanes
    final_slopes: Array  # [column]
    circles: Array  # [circle] of _CIRCLE
    circle_of: Array  # [pole]: the first pole of its circle
    turn_times: Array  # [turn]


class RootBuffers(NamedTuple):
    """For goals on poles and zeros."""

    candidates: Roots
    pairing: Pairing
    partners: Array  # [target]


class CheckingBuffers(NamedTuple):
    """One thread's working memory."""

    system: NodalSystem
    known: Array  # one record
    poles: RootFinder
    zeros: RootFinder
    band: BandBuffers
    step: StepBuffers
    roots: RootBuffers

    @classmethod
    def empty(cls, table: LimitTable, nodes: int, parts: int) -> "CheckingBuffers":
        """Room for circuits of up to so many nodes and parts."""
        roots = parts + _SPARE_ROOTS
        measures = table.limits["measure"]
        has_step = any(map(is_of_step, measures))
        circles = roots if has_step else 0
        targets = int(table.limits["targets"].max())
        return cls(
            system=NodalSystem.empty(nodes, parts, len(table.terms)),
            known=np.zeros(1, _KNOWN),
            poles=RootFinder.empty(roots),
            zeros=RootFinder.empty(roots),
            band=BandBuffers(
                table.grid.copy(),
                np.zeros(len(table.grid)),
                *aligned_zeros(3, WIDTH),
                *np.zeros((2, WIDTH + 2)),
            ),
            step=StepBuffers(
                nodes=complex_row(circles),
                weights=complex_row(circles),
                weight_slopes=complex_row(circles * parts),
                final_slopes=np.zeros(parts),
                circles=np.zeros(circles, _CIRCLE),
                circle_of=np.zeros(circles, np.int64),
                turn_times=np.zeros(TURNS + 1),
            ),
            roots=RootBuffers(
                candidates=Roots.empty(roots),
                pairing=Pairing.empty(targets, max(targets, roots)),
                partners=np.zeros(targets, np.int64),
            ),
        )


@helper
def find_poles(buffers: CheckingBuffers, pole_sum: int) -> bool:
    """Fill `buffers.poles` for signals over this sum, if not yet done. False if that fails."""
    known = buffers.known[0]
    if known.pole_sum != pole_sum:
        known.pole_sum = pole_sum
        known.poles, known.poles_at_origin = find_roots(buffers.system, pole_sum, buffers.poles)
    return bool(known.poles != NOT_FOUND)


@helper
def find_zeros(buffers: CheckingBuffers, numerator: int) -> bool:
    """Fill `buffers.zeros`, with those too that poles cancel. False if that fails."""
    known = buffers.known[0]
    known.zeros, known.zeros_at_origin = find_roots(buffers.system, numerator, buffers.zeros)
    return bool(known.zeros != NOT_FOUND)


@helper
def outgrows(buffers: CheckingBuffers, limit: Any, power: float) -> bool:
    """After `find_poles`: whether a signal rises faster than s to a power, far above them."""
    poles = buffers.poles.roots
    far = _BEYOND_ZEROS
    for pole in range(buffers.known[0].poles):
        far = max(far, _BEYOND_POLES * (abs(poles.real[pole]) + abs(poles.imaginary[pole])))
    solve(buffers.system, ComplexLanes((lane_numbers() + 1.0) * far, broadcast(0.0)))
    return bool(
        all_lanes(differentiate(buffers.system, limit.numerator, limit.denominator).re > power)
    )
