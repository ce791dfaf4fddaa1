"""Whether an active circuit can work at all: it is stable, and its op-amps have headroom."""

import math

from gpsfs.circuits.checking.band_rows import on_axis
from gpsfs.circuits.checking.buffers import CheckingBuffers, find_poles
from gpsfs.circuits.nodal.elimination import solve
from gpsfs.circuits.nodal.parts import CONSTANT_SUM
from gpsfs.circuits.nodal.system import get
from gpsfs.jit.lanes import WIDTH, load, min_of_lanes, squared_magnitude
from gpsfs.jit.policy import Array, helper, inlined

_LEAST_DAMPING = 1e-7  # a stable pole's decay rate is at least this share of its frequency
# A search would gladly save a part with an op-amp that swings a thousand times as far as the
# output. The linear model allows that, but no supply does.
_MOST_SWING = 4.0
_BELOW_POLES = 1e-3


@helper
def is_stable(buffers: CheckingBuffers) -> bool:
    """A passive circuit can't be otherwise. An active one must have no pole at 0 either."""
    if not buffers.system.equations.counts[0].is_active:
        return True
    if not find_poles(buffers, CONSTANT_SUM) or buffers.known[0].poles_at_origin > 0:
        return False
    poles = buffers.poles.roots
    for pole in range(buffers.known[0].poles):
        if poles.real[pole] >= -_LEAST_DAMPING * abs(poles.imaginary[pole]):
            return False
    return True


@helper
def has_headroom(buffers: CheckingBuffers, parts: Array) -> bool:
    """Whether no added op-amp swings much further than the source or a measured node does.

    Swings peak at DC or near a pole, so only those are tried. `is_stable` has found the poles.
    """
    equations = buffers.system.equations
    if equations.counts[0].opamps == 0:
        return True
    poles = buffers.poles.roots
    count = buffers.known[0].poles
    omegas = buffers.band.omegas
    of_opamps = 0.0
    of_signals = 1.0
    for start in range(0, 2 * count, WIDTH):
        for lane in range(WIDTH):
            place = min(start + lane, 2 * count - 1)
            size = math.hypot(poles.real[place // 2], poles.imaginary[place // 2])
            omegas[lane] = size * _BELOW_POLES if place % 2 else size
        solve(buffers.system, on_axis(load(omegas, 0)))
        for part in parts:
            if part.is_added_opamp:
                of_opamps = max(of_opamps, _swing(buffers, equations.node_of[part.nodes[2]]))
        for reading in equations.readings[: equations.counts[0].readings]:
            of_signals = max(
                of_signals, _swing(buffers, reading.high), _swing(buffers, reading.low)
            )
    return of_opamps <= _MOST_SWING * of_signals


@inlined
def _swing(buffers: CheckingBuffers, node: int) -> float:
    """The largest magnitude of a node's voltage in the last block."""
    voltage = get(buffers.system.solution.voltages, node)
    return math.sqrt(-min_of_lanes(0.0 - squared_magnitude(voltage)))
