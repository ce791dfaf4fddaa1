"""A netlist as a SPICE file, with the analyses that show its signals.

`ngspice -b` runs it as it is. Where LTspice or Xyce need something else, a comment says so.
"""

from collections.abc import Sequence
from typing import NamedTuple

from gpsfs.circuits.exports.spice_deck import Deck
from gpsfs.circuits.exports.spice_parts import PartWriter
from gpsfs.circuits.exports.spice_signals import SignalWriter
from gpsfs.circuits.netlist.netlist import Netlist
from gpsfs.circuits.netlist.signal import Signal

_WIDEST_LINEAR_SWEEP = 3  # the ratio of its highest frequency to its lowest
_NEAR_DC = 1e-4  # where a sweep from 0 starts, as a share of its highest frequency
_TIME_STEPS = 2000  # at least
_RISE = 1e-6  # how long the step takes, as a share of the time simulated


class Sweep(NamedTuple):
    """What to simulate."""

    lowest_hertz: float
    highest_hertz: float
    step_seconds: float | None = None  # for how long to follow a unit step, if at all
    points_per_decade: int = 50


def spice_netlist(netlist: Netlist, signals: Sequence[Signal], sweep: Sweep) -> str:
    """A file that prints each signal in dB and radians, and its step response if that is wanted."""
    deck = Deck()
    deck.comment("A circuit designed by gpsfs")

    terms = [term for signal in signals for term in (*signal.numerator, *signal.denominator)]
    parts = PartWriter(deck, netlist)
    parts.write(_drive(sweep), measured={term.part.lower() for term in terms if term.part})
    printed = SignalWriter(deck, netlist, parts).write(signals)

    lines = [*deck.lines, *_options(deck), *_frequency_sweep(sweep, printed)]
    if sweep.step_seconds is not None:
        lines += _step_response(sweep.step_seconds, printed)
    return "\n".join([*lines, ".end"]) + "\n"


def _drive(sweep: Sweep) -> str:
    if sweep.step_seconds is None:
        return "DC 0 AC 1"
    return f"DC 0 AC 1 PWL(0 0 {sweep.step_seconds * _RISE:.12g} 1)"


def _options(deck: Deck) -> list[str]:
    """Each is known to one simulator only, so it is written only where it is needed."""
    lines = []
    if deck.has("L"):
        lines += [
            "* For LTspice, which would otherwise add 1 milliohm to each inductor.",
            ".options thev_induc=1",
        ]
    if not deck.has_operating_point():
        lines += [
            "* For ngspice: skip the operating point, which this linear circuit may not have.",
            ".options noopac",
        ]
    return lines


def _frequency_sweep(sweep: Sweep, printed: list[str]) -> list[str]:
    highest = sweep.highest_hertz
    lowest = sweep.lowest_hertz or highest * _NEAR_DC
    is_wide = highest > _WIDEST_LINEAR_SWEEP * lowest
    points = f"dec {sweep.points_per_decade}" if is_wide else "lin 101"
    return [
        f".ac {points} {lowest:.12g} {highest:.12g}",
        *(f".print ac vdb({node}) vp({node})" for node in printed),
    ]


def _step_response(seconds: float, printed: list[str]) -> list[str]:
    interval = f"{seconds / _TIME_STEPS:.12g}"
    return [
        "* LTspice and Xyce run one analysis at a time: delete .ac or .tran with its .print lines.",
        "* For Xyce delete .save too, without which ngspice does not run both.",
        ".save " + " ".join(f"v({node})" for node in printed),
        f".tran {interval} {seconds:.12g} 0 {interval} uic",  # uic starts it from rest
        *(f".print tran v({node})" for node in printed),
    ]
