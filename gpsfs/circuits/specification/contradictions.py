"""Goals that no circuit can meet together, and those that no passive one can meet.

Only what can be proved is refused. A search may still find that other goals can't be met.
"""

import math
from collections.abc import Collection, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.goals.goal import Aim, Goal, Measure
from gpsfs.circuits.netlist.components import Law
from gpsfs.circuits.netlist.netlist import GROUND, Netlist, Part, Role
from gpsfs.circuits.netlist.signal import Signal, Term
from gpsfs.circuits.specification.limits import hertz
from gpsfs.circuits.specification.probes import parts_at_source, source_resistor, source_terminals
from gpsfs.config.errors import Fault
from gpsfs.jit.policy import Array

_ROUNDING_DB = 1e-9
_ACTIVE_LAWS = (Law.OPAMP, Law.AMPLIFIER, Law.TRANSCONDUCTOR)

# A sum of probes, by what each measures: a node's voltage or a part's current, and a power of s.
_Sum = dict[tuple[str, bool, int], float]


class _Range(NamedTuple):
    """Limits at some frequencies."""

    floor: Array
    ceiling: Array


def contradiction_faults(goals: Sequence[Goal]) -> list[Fault]:
    """A fault for each two goals that can't both be met. Its key is that of the later one."""
    faults = []
    for first, second in combinations(goals, 2):
        if cause := _contradiction(first, second):
            both = f"goals {first.number} and {second.number}"
            faults.append(Fault(f"{both} {cause}", f"app.goals[{second.number}]"))
    return faults


def _contradiction(first: Goal, second: Goal) -> str | None:
    if first.aim != Aim.WITHIN and second.aim != Aim.WITHIN:
        return "both have an aim; keep one, and give the other a limit"
    if first.measure == second.measure == Measure.POLES:
        if first.allows_others or second.allows_others:
            return None
        return "both list all the poles; join the lists, or set other_poles to on"

    factor = _factor_between(first.signal, second.signal)
    if factor is None:
        return None
    if (first.measure, second.measure) == (Measure.FINAL, Measure.GAIN):
        return _final_against_gain(first, second, factor)
    if (first.measure, second.measure) == (Measure.GAIN, Measure.FINAL):
        return _final_against_gain(second, first, 1 / factor)
    if first.measure != second.measure:
        return None
    if first.measure in (Measure.GAIN, Measure.PHASE, Measure.DELAY):
        return _in_common_band(first, second, factor)
    return _of_single_values(first, second, factor)


def _factor_between(first: Signal, second: Signal) -> float | None:
    """The first signal over the second, if that is a constant, as S21 over V(out) is."""
    above = _proportion(_as_sum(first.numerator), _as_sum(second.numerator))
    below = _proportion(_as_sum(first.denominator), _as_sum(second.denominator))
    return None if above is None or below is None else above / below


def _as_sum(terms: tuple[Term, ...]) -> _Sum:
    """The form in which V(a,b) and V(a) - V(b) are the same."""
    total: _Sum = {}
    for term in terms:
        signs = {term.part: 1} if term.part else {term.high: 1, term.low: -1}
        for name, sign in signs.items():
            probe = (name, term.part is not None, term.power)
            total[probe] = total.get(probe, 0.0) + sign * term.coefficient
    return {probe: factor for probe, factor in total.items() if factor and probe[0] != GROUND}


def _proportion(first: _Sum, second: _Sum) -> float | None:
    if first.keys() != second.keys():
        return None
    ratios = [first[probe] / second[probe] for probe in first] or [1.0]
    is_constant = all(math.isclose(ratio, ratios[0], rel_tol=1e-12) for ratio in ratios)
    return ratios[0] if is_constant else None


def _range_at(goal: Goal, omegas: Array, factor: float = 1.0) -> _Range:
    """The limits that a goal sets on `factor` times its signal."""
    knots = goal.knots
    places = np.log(np.maximum(omegas, knots["omega"][0]))
    floor, ceiling = (
        np.interp(places, np.log(knots["omega"]), knots[side])
        if math.isfinite(knots[side][0])
        else np.full(len(omegas), knots[side][0])
        for side in ("floor", "ceiling")
    )
    if goal.measure == Measure.FINAL:
        return _Range(*np.sort([factor * floor, factor * ceiling], axis=0))

    shift = 0.0
    if goal.measure in (Measure.GAIN, Measure.RMS):
        shift = 20 * math.log10(abs(factor))
    elif goal.measure == Measure.PHASE and factor < 0:
        shift = 180.0
    return _Range(floor + shift, ceiling + shift)


def _in_common_band(first: Goal, second: Goal, factor: float) -> str | None:
    start = max(first.start, second.start)
    end = min(first.end, second.end)
    if start > end or math.isinf(end):
        return None
    # Limits are straight between knots, so there is least room at a knot or at an end.
    knots = np.concatenate([first.knots["omega"], second.knots["omega"], [start, end]])
    omegas = np.unique(np.clip(knots, start, end))
    one = _range_at(first, omegas)
    other = _range_at(second, omegas, factor)

    # There is room if the first goal's limits are raised by more than `least` and less than `most`.
    least = other.floor - one.ceiling
    most = other.ceiling - one.floor
    if first.has_free_level or second.has_free_level:
        if least.max() < most.min():
            return None
        low, high = sorted(omegas[[least.argmax(), most.argmin()]])
        return f"contradict each other at any level, between {hertz(low)} and {hertz(high)}"

    if first.measure == Measure.PHASE:  # whole turns don't count
        has_room = 360 * (np.floor(least / 360) + 1) < most
    else:
        has_room = (least < 0) & (most > 0)
    if has_room.all():
        return None
    return f"contradict each other at {hertz(omegas[has_room.argmin()])}; leave a gap"


def _of_single_values(first: Goal, second: Goal, factor: float) -> str | None:
    one = _range_at(first, np.ones(1))
    other = _range_at(second, np.ones(1), factor)
    # An RMS is no less over a band than over a part of it. Other measures have all frequencies.
    is_first_too_high = one.floor[0] >= other.ceiling[0] and _lies_in(first, second)
    is_second_too_high = other.floor[0] >= one.ceiling[0] and _lies_in(second, first)
    if is_first_too_high or is_second_too_high:
        return f"contradict each other: no {first.scale.name} meets both"
    return None


def _lies_in(inner: Goal, outer: Goal) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def _final_against_gain(final: Goal, gain: Goal, factor: float) -> str | None:
    """The final value of a step response is the gain at 0 Hz, with a sign."""
    if gain.start > 0 or gain.has_free_level:
        return None
    allowed = _range_at(gain, np.zeros(1), factor)
    least, most = _final_decibels(final)
    if least < allowed.ceiling[0] and allowed.floor[0] < most:
        return None
    return "contradict each other at 0 Hz, where the gain is the final value"


def _final_decibels(final: Goal) -> tuple[float, float]:
    """The least and the greatest gain at 0 Hz that a goal on the final value allows."""
    floor = float(final.knots["floor"][0])
    ceiling = float(final.knots["ceiling"][0])
    least = max(floor, -ceiling)
    most = max(-floor, ceiling)
    return 20 * math.log10(least) if least > 0 else -math.inf, 20 * math.log10(most)


def passive_gain_faults(
    goals: Sequence[Goal], netlist: Netlist, connect: Collection[str]
) -> list[Fault]:
    """A fault for each goal that asks for more power than the source has to give.

    Through Rs, a source of V delivers at most V² / 4Rs. So if nothing that is added is active, the
    gain across RL is at most sqrt(RL / Rs) / 2. `connect` are the nodes where parts may be added.
    """
    resistor = source_resistor(netlist)
    driven, _ = source_terminals(netlist)
    if resistor is None or parts_at_source(netlist) != [resistor] or driven in connect:
        return []
    if any(part.component.law in _ACTIVE_LAWS or part.value <= 0 for part in netlist.parts):
        return []

    faults = []
    for goal in goals:
        floor = _highest_floor(goal)
        bound, load = _passive_bound(goal.signal, netlist, resistor)
        if floor > bound + _ROUNDING_DB:
            cause = (
                f"no passive circuit gives {goal.signal.text} a gain of {floor:.6g} dB: "
                f"from {resistor.name} into {load} it is at most {bound:.6g} dB"
            )
            if abs(bound) > _ROUNDING_DB:
                cause += ", since gains are of the source's voltage, before its resistor"
            faults.append(Fault(cause, f"app.goals[{goal.number}]"))
    return faults


def _highest_floor(goal: Goal) -> float:
    """The gain in dB that a goal needs at some frequency."""
    if goal.measure == Measure.FINAL:
        return _final_decibels(goal)[0]
    if goal.measure == Measure.GAIN and not goal.has_free_level:
        return float(goal.knots["floor"].max())
    return -math.inf


def _passive_bound(signal: Signal, netlist: Netlist, resistor: Part) -> tuple[float, str]:
    """The most dB that a signal can have, which is infinite if unknown, and its load's name."""
    driven, back = source_terminals(netlist)
    source_voltage = (Term(1.0, driven, back, power=-netlist.source.component.power),)
    over_source = signal._replace(denominator=signal.denominator or source_voltage)

    bounds = [(math.inf, "")]
    for load in netlist.parts:
        if load.component.law != Law.RESISTOR or load.role != Role.GIVEN or load == resistor:
            continue
        across = Term(1.0, load.nodes[0], load.nodes[1])
        factor = _factor_between(over_source, Signal("", (across,), (Term(1.0, driven, back),)))
        if factor is not None:
            most = abs(factor) * math.sqrt(load.electrical_value / resistor.electrical_value) / 2
            bounds.append((20 * math.log10(most), load.name))
    return min(bounds)
