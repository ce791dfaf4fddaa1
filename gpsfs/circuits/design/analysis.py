"""All that is found out about one design: each goal's result, its responses and its roots."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.analysis.eigenvalues import in_conjugate_pairs
from gpsfs.circuits.checking.checker import GoalChecker
from gpsfs.circuits.design.inexact_parts import inexact_copies
from gpsfs.circuits.design.requirements import Requirements
from gpsfs.circuits.goals.goal import Aim, Goal, Measure, is_at_each_frequency
from gpsfs.circuits.goals.misses import EigenvalueGoal, TargetOutcome, target_outcomes
from gpsfs.circuits.netlist.signal import Signal
from gpsfs.circuits.nodal.parts import Circuits, Meters
from gpsfs.circuits.nodal.response import Analyser, Response
from gpsfs.jit.lanes import WIDTH
from gpsfs.jit.policy import Array

_YIELD_COPIES = 10_000
_YIELD_SEED = 1  # not that of the search, whose copies the design may have been lucky with
_COPIES_AT_ONCE = 1000
_ROUNDING = 1e-13


class Finding(NamedTuple):
    """How a design fares with one goal. All is in the unit of its `Measure`, or NaN if unknown."""

    goal: Goal
    lowest: float  # the least and the greatest result in its band; they are equal if it has none
    highest: float
    margin: float  # how far inside its limits the design is at the worst place; NaN for an aim
    is_met: bool


class DesignAnalysis:
    """One circuit, as `parts` in which `meters` reads the signals of the requirements."""

    def __init__(self, requirements: Requirements, meters: Meters, parts: Array) -> None:
        self.requirements = requirements
        self.meters = meters
        self.parts = parts

    @cached_property
    def findings(self) -> list[Finding]:
        """One for each goal."""
        return [self._finding(goal) for goal in self.requirements.goals]

    @cached_property
    def poles(self) -> Array:
        """In rad/s and the slowest first, with those at 0; also for an unstable design."""
        return self._roots(self.requirements.goals[0].signal, Measure.POLES)

    def zeros(self, signal: Signal) -> Array:
        """Those of a signal that no pole cancels, likewise."""
        return self._roots(signal, Measure.ZEROS)

    def outcomes(self, goal: Goal) -> tuple[Array, list[TargetOutcome]]:
        """The poles or zeros that a goal looks at, and how each of its targets fares among them."""
        roots = self.poles if goal.measure == Measure.POLES else self.zeros(goal.signal)
        return roots, target_outcomes(EigenvalueGoal.of(goal.targets, goal.tolerance), roots)

    def response(self, signal: Signal, omegas: Array) -> Response:
        """A signal at some frequencies above 0, in rad/s."""
        analyser = Analyser(self.parts, self.meters.terms)
        return analyser.response(self.meters.sums_of(signal), omegas)

    def step_response(self, signal: Signal, times: Array) -> Array:
        """A signal after a unit step, at some times from 0 on; NaN if it has no final value."""
        checker, final = self._checked(self._aim_at(signal, Measure.FINAL))
        if math.isinf(final):
            return np.full(len(times), np.nan)
        count = checker.buffers.known["circles"][0]
        nodes = _complex_lanes(checker.buffers.step.nodes, count)
        weights = _complex_lanes(checker.buffers.step.weights, count)
        return np.asarray(final + (np.exp(np.outer(times, nodes)) @ weights).real)

    def inexact_circuits(self, tolerance: float, count: int, seed: int) -> Iterator[Circuits]:
        """So many copies whose chosen values are off by up to a tolerance, in batches."""
        rng = np.random.default_rng(seed)
        for done in range(0, count, _COPIES_AT_ONCE):
            yield inexact_copies(self.parts, tolerance, min(_COPIES_AT_ONCE, count - done), rng)

    @cached_property
    def yields(self) -> tuple[float, list[float]]:
        """The share of inexact copies that keep all limits, and the share that keep each goal's."""
        goals = self.requirements.goals
        checker = self._checker_of(goals, self.requirements.opamp_spread)
        tolerance = self.requirements.part_tolerance
        batches = self.inexact_circuits(tolerance, _YIELD_COPIES, _YIELD_SEED)
        by_goal = np.concatenate(
            [checker.worst_of_goals(checker.violations(each)) for each in batches]
        )
        are_met = (by_goal <= 0) | np.array([goal.aim != Aim.WITHIN for goal in goals])
        return float(are_met.all(axis=1).mean()), are_met.mean(axis=0).tolist()

    def _finding(self, goal: Goal) -> Finding:
        _, violation = self._checked(goal, self.requirements.opamp_spread)
        is_met = violation <= 0 if goal.aim == Aim.WITHIN else math.isfinite(violation)
        if math.isinf(violation):
            return Finding(goal, math.nan, math.nan, math.nan, is_met)
        margin = -violation * goal.violation_unit if goal.aim == Aim.WITHIN else math.nan
        if goal.targets:
            _, outcomes = self.outcomes(goal)
            worst_miss = max(outcome.miss for outcome in outcomes)
            return Finding(goal, worst_miss, worst_miss, goal.tolerance - worst_miss, is_met)

        highest = self._extreme(goal, Aim.LOWEST)
        lowest = self._extreme(goal, Aim.HIGHEST) if is_at_each_frequency(goal.measure) else highest
        if goal.measure == Measure.SETTLING and goal.aim == Aim.WITHIN:
            margin = goal.knots["ceiling"][0] - highest
        return Finding(goal, lowest, highest, margin, is_met)

    def _extreme(self, goal: Goal, aim: Aim) -> float:
        """The result that this aim would look at."""
        plain = replace(goal, has_free_level=False, has_measured_knots=False)
        _, violation = self._checked(replace(plain, aim=aim, violation_unit=1.0))
        return aim * violation if math.isfinite(violation) else math.nan

    def _aim_at(self, signal: Signal, measure: Measure) -> Goal:
        goal = self.requirements.goals[0]
        return Goal(0, signal, measure, goal.scale, goal.knots, aim=Aim.LOWEST)

    def _checker_of(self, goals: Sequence[Goal], opamp_spread: float) -> GoalChecker:
        return GoalChecker(
            goals, self.meters, self.requirements.span(), opamp_factor=1 + opamp_spread
        )

    def _checked(self, goal: Goal, opamp_spread: float = 0.0) -> tuple[GoalChecker, float]:
        """The design's highest row for one goal, and the checker with what it found on the way."""
        checker = self._checker_of([goal], opamp_spread)
        rows = checker.violations(Circuits.repeated(self.parts))
        return checker, float(checker.worst_of_goals(rows)[0, 0])

    def _roots(self, signal: Signal, measure: Measure) -> Array:
        goal = replace(self._aim_at(signal, measure), targets=(-1,), tolerance=1.0)
        checker = GoalChecker([goal], self.meters, self.requirements.span(), needs_stability=False)
        checker.violations(Circuits.repeated(self.parts))
        count = checker.buffers.known["candidates"][0]
        found = checker.buffers.roots.candidates
        roots = in_conjugate_pairs(list(found.real[:count] + 1j * found.imaginary[:count]))
        roots = [_without_rounding(root) for root in roots]
        return np.array(sorted(roots, key=lambda root: (abs(root), -root.imag)), complex)


def _without_rounding(root: complex) -> complex:
    """An undamped root has a real part of exactly 0."""
    return complex(0, root.imag) if abs(root.real) < _ROUNDING * abs(root.imag) else root


def _complex_lanes(row: Array, count: int) -> Array:
    """All lanes of the first items of a `complex_row`."""
    items = row.reshape(-1, 2, WIDTH)[:count]
    return np.asarray(items[:, 0] + 1j * items[:, 1]).ravel()
