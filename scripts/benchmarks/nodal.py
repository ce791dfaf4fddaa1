"""Time nodal analysis, with all derivatives, beside NumPy's solver without any."""

import math
import sys
import timeit
from collections.abc import Iterator
from functools import partial

import numpy as np
from benchmarks.spice import nodal_equations, read_cards
from benchmarks.timing import report

from gpsfs.circuits.netlist.netlist import Netlist, OpampModel, Role
from gpsfs.circuits.netlist.reading import read_netlist
from gpsfs.circuits.netlist.signal import Signal
from gpsfs.circuits.nodal.parts import Meters
from gpsfs.circuits.nodal.response import Analyser
from gpsfs.circuits.specification.probes import parse_signal
from gpsfs.config.errors import Origin

GOAL = 3  # times as fast as NumPy
ROUNDS = 15
CALLS = 200  # in a round
OMEGAS = math.tau * np.geomspace(10, 100e3, 100)

# Each has 12 parts besides Vin, of which two are the source's resistor and the load.
CIRCUITS = {
    "a bridged ladder": """
        Vin src 0 AC 1
        Rs src in 600
        C1 in 0 100e-9
        L1 in a 50e-3
        C2 in a 10e-9
        C3 a 0 220e-9
        L2 a b 68e-3
        C4 b c 150e-9
        L3 c 0 4.7e-3
        L4 b out 47e-3
        C5 out 0 82e-9
        R1 in out 22e3
        RL out 0 600
    """,
    "a twin-T with an op-amp": """
        Vin src 0 AC 1
        Rs src in 100
        R1 in a 16e3
        R2 a plus 15e3
        C1 a tap 22e-9
        C2 in b 10e-9
        C3 b plus 10e-9
        R3 b tap 8.2e3
        X1 plus out out opamp params: gain=1e5 gbw=1e7
        C4 plus 0 1e-9
        R4 out tap 100
        R5 tap 0 1e3
        RL out 0 10e3
    """,
}


def read_circuit(text: str) -> tuple[Netlist, Signal]:
    """An electrical netlist as gpsfs has it, and its V(out)."""
    netlist = read_netlist(text, "electrical", Origin("netlist", 1), OpampModel(1e5, 1e7))
    return netlist, parse_signal("V(out)", netlist)


def _compare(name: str, text: str) -> bool:
    given, signal = read_circuit(text)
    # Only values that are not given get a derivative.
    netlist = Netlist(tuple(part._replace(role=Role.TUNED) for part in given.parts))
    meters = Meters(netlist, [signal])
    analyser = Analyser(meters.parts(netlist, netlist.nodes()), meters.terms)
    ours = partial(analyser.response, meters.sums_of(signal), OMEGAS)
    matrices, sides, out = nodal_equations(read_cards(text), OMEGAS)
    theirs = partial(np.linalg.solve, matrices, sides)

    response = ours()
    if not np.allclose(response.values, theirs()[:, out, 0], rtol=1e-9, atol=0):
        sys.exit(f"the responses of {name} differ")

    rounds = [[timeit.timeit(call, number=CALLS) for call in (ours, theirs)] for _ in range(ROUNDS)]
    our_time, their_time = np.min(rounds, axis=0) / CALLS * 1e6
    ratio = their_time / our_time
    title = f"{name}, {len(response.by_column) + 1} derivatives"
    measured = f"{our_time:.1f} µs; NumPy {their_time:.1f} µs, {len(sides[0])} nodes; {ratio:.2f}x"
    return report(title, measured, f"{GOAL}x", ratio >= GOAL)


def beside_numpy() -> Iterator[bool]:
    """The response at 100 frequencies. NumPy gets its matrices ready-built."""
    for name, text in CIRCUITS.items():
        yield _compare(name, text)
