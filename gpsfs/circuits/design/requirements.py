"""A design's goals together, and the one number that stands for how well they are met.

Without an aim, that *error* is the worst violation of any goal, so it is negative where there is
margin. With an aim it is the aim's result in the user's terms, with the sign that makes lower
better. A design that breaks a limit then has a huge error instead, which grows with the violation.
"""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gpsfs.circuits.goals.goal import Aim, Goal, Measure, has_band, is_at_each_frequency
from gpsfs.circuits.netlist.components import Law
from gpsfs.circuits.netlist.netlist import Netlist
from gpsfs.circuits.netlist.signal import Signal
from gpsfs.gp.objectives import Objective
from gpsfs.jit.policy import Array

BREAKS_A_LIMIT = 1e30  # the error is this times 1 + the violation
_MERIT_OF_BROKEN_LIMIT = 1000.0  # in dB, beyond any result
_SPAN = 30  # how far the frequencies of interest reach beyond the ones that are named
_TIME_UNIT = 0.1  # of a radian at the typical frequency; an aim in seconds is counted in it
_OVERSHOOT_UNIT = 0.01


@dataclass(frozen=True)
class Requirements:
    """All that a design must do."""

    goals: Sequence[Goal]
    typical_omega: float  # in rad/s: where the circuit is likely to have its poles
    part_tolerance: float = 0.0
    min_yield: float = 0.99
    opamp_spread: float = 0.0  # the goals must also hold with added op-amps so much better

    @classmethod
    def of(
        cls, goals: Sequence[Goal], given: Netlist, tolerance: float = 0.0, min_yield: float = 0.99
    ) -> "Requirements":
        """The requirements of some goals for a circuit with these given parts."""
        omegas = [omega for goal in goals for omega in _named_omegas(goal)] or _corners(given)
        typical = math.exp(statistics.median(map(math.log, omegas)))
        return cls(
            [_with_unit_of_aim(goal, typical) for goal in goals], typical, tolerance, min_yield
        )

    @property
    def aim(self) -> Goal | None:
        """The goal that asks for a best value, if there is one."""
        return next((goal for goal in self.goals if goal.aim != Aim.WITHIN), None)

    def signals(self) -> list[Signal]:
        """Those that the goals look at, each once."""
        return list(dict.fromkeys(goal.signal for goal in self.goals))

    def span(self) -> tuple[float, float]:
        """The frequencies in rad/s on which a band that is open at its top is first tried."""
        return self.typical_omega / _SPAN, self.typical_omega * _SPAN

    def shown_span(self) -> tuple[float, float]:
        """The lowest and the highest frequency of interest, in rad/s."""
        edges = []
        for goal in self.goals:
            is_band = has_band(goal.measure) and goal.start < goal.end
            if is_band and goal.end < math.inf:
                edges += [goal.start or goal.end / _SPAN**2, goal.end]
            else:
                named = _named_omegas(goal) or [self.typical_omega]
                edges += [min(named) / _SPAN, max(named) * _SPAN]
        return min(edges), max(edges)

    def objective(self) -> Objective | None:
        """What a search with an aim lowers or raises."""
        aim = self.aim
        if aim is None:
            return None
        is_highest = (aim.aim == Aim.HIGHEST) == (aim.scale.factor > 0)
        name = aim.scale.name
        if is_at_each_frequency(aim.measure) and aim.start < aim.end:
            name = f"{'least' if is_highest else 'peak'} {name}"
        return Objective(f"{name} in {aim.scale.unit}" if aim.scale.unit else name, is_highest)

    def errors(self, by_goal: Array, worst: Array) -> Array:
        """Each circuit's error, from its rows by [circuit, goal] and its `worst` of the limits."""
        aim = self.aim
        objective = self.objective()
        if aim is None or objective is None:
            return worst
        results = by_goal[:, self.goals.index(aim)] * aim.aim * aim.violation_unit
        with np.errstate(over="ignore"):
            own = np.array([aim.scale.own(result) for result in results.tolist()])
        return np.where(worst > 0, BREAKS_A_LIMIT * (1 + worst), objective.standardized(own))

    def merit(self, errors: Array) -> Array:
        """Errors on a scale on which a useful part gains about 1: in dB, for an aim."""
        aim = self.aim
        if aim is None:
            return np.asarray(np.log1p(np.maximum(errors, 0)))
        with np.errstate(divide="ignore"):
            decibels = 20 * np.log10(np.maximum(np.abs(errors), 1 / BREAKS_A_LIMIT))
        merit = errors if aim.scale.unit == "dB" else np.where(errors < 0, -decibels, decibels)
        broken = _MERIT_OF_BROKEN_LIMIT + decibels - 20 * math.log10(BREAKS_A_LIMIT)
        return np.where(errors >= BREAKS_A_LIMIT, broken, merit)


def _named_omegas(goal: Goal) -> list[float]:
    """The frequencies that a goal names, or that its times imply."""
    if goal.targets:
        return [abs(target) for target in goal.targets if target != 0]
    if goal.measure in (Measure.RISE, Measure.SETTLING):
        radians = 2 if goal.measure == Measure.RISE else 6
        times = [goal.knots["floor"][0], goal.knots["ceiling"][0]]
        return [radians / time for time in times if 0 < time < math.inf]
    if not has_band(goal.measure):
        return []
    return [omega for omega in dict.fromkeys([goal.start, goal.end]) if 0 < omega < math.inf]


def _corners(given: Netlist) -> list[float]:
    """The frequencies at which pairs of given parts have impedances of one size; or else 1."""
    values: dict[Law, list[float]] = {Law.RESISTOR: [], Law.CAPACITOR: [], Law.INDUCTOR: []}
    for part in given.parts:
        if part.component.is_element:
            values[part.component.law].append(part.electrical_value)
    resistances, capacitances, inductances = values.values()
    return (
        [1 / math.sqrt(henries * farads) for henries in inductances for farads in capacitances]
        or [1 / (ohms * farads) for ohms in resistances for farads in capacitances]
        or [ohms / henries for ohms in resistances for henries in inductances]
        or [1.0]
    )


def _with_unit_of_aim(goal: Goal, typical_omega: float) -> Goal:
    """A fit wants the result of an aim in a unit of about the weight of a decibel."""
    if goal.aim == Aim.WITHIN or goal.measure in (Measure.GAIN, Measure.RMS):
        return goal
    unit = _OVERSHOOT_UNIT if goal.measure == Measure.OVERSHOOT else _TIME_UNIT / typical_omega
    return replace(goal, violation_unit=unit)
