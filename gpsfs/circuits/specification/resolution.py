"""The settings under `app.goals`, with a netlist, into the goals by which designs are judged."""

import math
from collections.abc import Collection

import numpy as np

from gpsfs.circuits.goals.goal import Aim, Goal, Measure
from gpsfs.circuits.netlist.netlist import Netlist
from gpsfs.circuits.netlist.signal import Signal, Term
from gpsfs.circuits.specification import probes
from gpsfs.circuits.specification.combinations import check_combination
from gpsfs.circuits.specification.contradictions import contradiction_faults
from gpsfs.circuits.specification.description import describe, scale_of
from gpsfs.circuits.specification.limits import Limits, limits_of
from gpsfs.circuits.specification.settings import GoalSettings, refusal
from gpsfs.circuits.specification.wanted_values import tolerance_of
from gpsfs.config.errors import Fault, InputError, quoted, raise_faults

# What counts as a violation of 1, in the unit of each measure.
_WIDEST_UNITS = {Measure.GAIN: 1.0, Measure.RMS: 1.0, Measure.PHASE: 10.0}
_UNIT_BELOW_FLOOR_DB = 0.25  # a passband is held more closely than a stopband
_UNIT_ABOVE_CEILING_DB = 1.0
_UNIT_OF_ONE_SIDED_PHASE = 5.0
_UNIT_OF_STEP_DEVIATION = 0.01  # settling is judged by the deviation after its time limit
_SHARE_OF_LIMIT = 0.05


def resolve_goals(
    settings: dict[int, GoalSettings], netlist: Netlist, nodes: Collection[str] = ()
) -> list[Goal]:
    """The goals in the order of their numbers. `nodes` are known besides those of the netlist.

    An `InputError` has a fault for each bad goal, with a key such as `app.goals[2].of`.
    """
    goals = []
    faults = []
    for number, goal in sorted(settings.items()):
        try:
            goals.append(_resolve(number, goal, netlist, nodes))
        except InputError as error:
            for cause, key, _ in error.faults:
                faults.append(Fault(cause, f"app.goals[{number}]" + (f".{key}" if key else "")))
    raise_faults(faults + contradiction_faults(goals))
    return goals


def _resolve(number: int, goal: GoalSettings, netlist: Netlist, nodes: Collection[str]) -> Goal:
    check_combination(goal)
    measure = goal.quantity.measure
    signal = _signal(goal, netlist, nodes)
    tolerance = tolerance_of(goal)
    limits = limits_of(goal, signal)
    subject, wanted = describe(goal, signal)
    return Goal(
        number=number,
        signal=signal,
        measure=measure,
        scale=scale_of(goal, signal, netlist.domain),
        knots=limits.knots,
        violation_unit=1.0 if goal.aim else _violation_unit(measure, limits),
        start=limits.band.start,
        end=limits.band.end,
        aim=_aim(goal),
        has_measured_knots=goal.curve is not None,
        has_free_level=bool(goal.any_level),
        tolerance=tolerance,
        targets=goal.poles or goal.zeros or (),
        allows_others=measure != Measure.POLES or bool(goal.other_poles),
        subject=subject,
        wanted=wanted,
    )


def _aim(goal: GoalSettings) -> Aim:
    if goal.aim is None:
        return Aim.WITHIN
    is_lowest = goal.aim == "lowest"
    if goal.quantity.sign < 0:  # the highest return loss is the lowest reflection
        is_lowest = not is_lowest
    return Aim.LOWEST if is_lowest else Aim.HIGHEST


def _signal(goal: GoalSettings, netlist: Netlist, nodes: Collection[str]) -> Signal:
    has_output = probes.OUTPUT in [*netlist.nodes(), *nodes]
    if goal.quantity.measure == Measure.POLES and not has_output:
        # Poles are those of the whole circuit, so any signal will do.
        return Signal(netlist.source.name, (Term(1.0, *probes.source_terminals(netlist)),))

    text = _default_signal(goal, netlist) if goal.of is None else goal.of
    try:
        signal = probes.parse_signal(text, netlist, nodes)
    except ValueError as error:
        cause = str(error) if goal.of is not None else f"is {text} unless it is set, but {error}"
        raise refusal(cause, "of") from None

    if goal.measure == "impedance" and signal.unit != "Ω":
        cause = f"{quoted(text)} is no voltage over a current, as Zin(in) is; measure its gain"
        raise refusal(cause, "of")
    if goal.measure == "return_loss" and signal.unit:
        raise refusal(f"{quoted(text)} is in {signal.unit}, and so no reflection as S11 is", "of")
    return signal


def _default_signal(goal: GoalSettings, netlist: Netlist) -> str:
    resistor = probes.source_resistor(netlist)
    if goal.measure == "return_loss":
        return f"S11({resistor.name})" if resistor else "S11"
    if goal.measure == "impedance":
        # Only then does all of the source's current flow on from the resistor.
        if resistor and probes.parts_at_source(netlist) == [resistor]:
            return f"Zin({probes.far_node(resistor, netlist)})"
        return "Zin"
    return probes.probe_of_node(probes.OUTPUT, netlist)


def _violation_unit(measure: Measure, limits: Limits) -> float:
    floor = limits.knots["floor"]
    ceiling = limits.knots["ceiling"]
    has_floor = math.isfinite(floor[0])
    if measure in (Measure.POLES, Measure.ZEROS):
        return float(ceiling[0])  # the tolerance
    if measure in (Measure.OVERSHOOT, Measure.SETTLING):
        return _UNIT_OF_STEP_DEVIATION
    if has_floor and math.isfinite(ceiling[0]):
        return min(float((ceiling - floor).min()) / 2, _WIDEST_UNITS.get(measure, math.inf))
    if measure in (Measure.GAIN, Measure.RMS):
        return _UNIT_BELOW_FLOOR_DB if has_floor else _UNIT_ABOVE_CEILING_DB
    if measure == Measure.PHASE:
        return _UNIT_OF_ONE_SIDED_PHASE

    size = float(np.abs(floor if has_floor else ceiling).max())
    if size == 0:  # so go by the delay of a radian at the band's end, or by the unit step
        size = 1 / limits.band.end if measure == Measure.DELAY else 1.0
    return _SHARE_OF_LIMIT * size
