"""A problem that scores and fits its circuits by a list of goals, however its trees grow them."""

import math
from collections.abc import Sequence

import numpy as np

from gpsfs.circuits.checking.checker import GoalChecker, Points
from gpsfs.circuits.design.inexact_parts import failure_bound
from gpsfs.circuits.design.requirements import BREAKS_A_LIMIT, Requirements
from gpsfs.circuits.fitting.goal_fitting import (
    Allowance,
    CircuitGrowth,
    GoalFitting,
    add_allowances,
)
from gpsfs.circuits.goals.goal import Aim
from gpsfs.circuits.nodal.parts import Circuits, Meters
from gpsfs.gp.fitting import Fitting
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Description, Evaluator, FrontEntry, Problem, Scores
from gpsfs.gp.score_cache import with_score_cache
from gpsfs.jit.policy import Array

_WORTH_A_PART = 0.01  # dB, or a tenth of a percent, by which a larger answer must be better


class GoalProblem(Problem):
    """A subclass calls `set_goals`. A hit is a goal with limits that is met."""

    requirements: Requirements
    meters: Meters
    growth: CircuitGrowth

    def set_goals(self, requirements: Requirements, meters: Meters, growth: CircuitGrowth) -> None:
        """Say what is wanted, how its signals are read, and how trees become circuits."""
        self.requirements = requirements
        self.meters = meters
        self.growth = growth
        self._has_limits = np.array([goal.aim == Aim.WITHIN for goal in requirements.goals])
        if objective := requirements.objective():
            self.objectives = (objective,)

    def new_checker(self, meters: Meters | None = None) -> GoalChecker:
        """A checker of the goals, for one thread."""
        wanted = self.requirements
        factor = 1 + wanted.opamp_spread
        return GoalChecker(wanted.goals, meters or self.meters, wanted.span(), opamp_factor=factor)

    def evaluator(self) -> Evaluator:
        checker = self.new_checker()

        def evaluate(population: Population, individuals: Array, scores: Scores) -> None:
            reduced = self.growth.reduced(population.extract(individuals)).population
            circuits = self.growth.circuits(reduced, np.arange(len(individuals)), True)
            errors, hits = self.score_circuits(checker, circuits)
            scores.standardized[individuals] = errors
            scores.hits[individuals] = hits

        return with_score_cache(evaluate)

    def fitting(self) -> Fitting:
        checker = self.new_checker()
        return GoalFitting(self.growth, checker, self._allowance(checker))

    def _allowance(self, checker: GoalChecker) -> Allowance:
        wanted = self.requirements
        return Allowance.of(checker.table, wanted.part_tolerance, wanted.min_yield)

    def merit(self, standardized: Array) -> Array:
        return self.requirements.merit(standardized)

    def choose_answer(self, front: Sequence[FrontEntry]) -> Population:
        """The smallest solution or, with an aim, the smallest that is about as good as the best."""
        if self.requirements.aim is None:
            return front[-1].individual
        merits = self.merit(np.array([entry.standardized for entry in front]))
        return front[int(np.argmax(merits <= merits[-1] + _WORTH_A_PART))].individual

    def describe_front(self, answer: Population, front: Sequence[FrontEntry]) -> Description:
        """The designs that break a limit have no result to show for an aim."""
        shown = [entry for entry in front if entry.standardized < BREAKS_A_LIMIT]
        return super().describe_front(answer, shown)

    def score_circuits(self, checker: GoalChecker, circuits: Circuits) -> tuple[Array, Array]:
        """Each design's error, which allows for inexact parts, and its hits."""
        by_goal, worst = self._violations(checker, circuits)
        hits = np.count_nonzero(by_goal[:, self._has_limits] <= 0, axis=1)
        if self.requirements.part_tolerance > 0 and self._has_limits.any():
            for circuit in np.flatnonzero(worst < math.inf).tolist():
                parts = circuits.parts_of(circuit)
                worst[circuit] = self._error_of_yield(checker, parts, worst[circuit])
        return self.errors(by_goal, worst), hits

    def score_copies(self, checker: GoalChecker, copies: Circuits) -> tuple[Array, Array]:
        """The error of each built copy of a design, and whether it keeps all limits."""
        by_goal, worst = self._violations(checker, copies)
        return self.errors(by_goal, worst), worst <= 0

    def _violations(self, checker: GoalChecker, circuits: Circuits) -> tuple[Array, Array]:
        """Those by [circuit, goal], and each circuit's worst of a limit; infinite if invalid."""
        by_goal = checker.worst_of_goals(checker.violations(circuits))
        worst = by_goal[:, self._has_limits].max(axis=1, initial=-math.inf)
        return by_goal, np.where(np.isposinf(by_goal).any(axis=1), math.inf, worst)

    def errors(self, by_goal: Array, worst: Array) -> Array:
        """As in `Requirements`."""
        return self.requirements.errors(by_goal, worst)

    def _error_of_yield(self, checker: GoalChecker, parts: Array, violation: float) -> float:
        """Above 1 if even exact parts break a limit, and below 0 if the yield is reached.

        In between, it rises with the share of copies that fail. Below 0, it goes by the margin that
        is left after the allowance for inexact parts.
        """
        if violation > 0:
            return 1 + violation
        allowed = 1 - self.requirements.min_yield
        failures = failure_bound(checker, parts, self.requirements.part_tolerance, allowed)
        if failures > allowed:
            return max(math.sqrt(failures) - math.sqrt(allowed), 1e-9)

        allowance = self._allowance(checker)
        circuit = Circuits.repeated(parts)
        columns = circuit.extents["columns"][0] + checker.table.level_count()
        which = np.arange(1)
        rows = np.empty((1, checker.row_count))
        slopes = np.empty((1, checker.row_count, columns))
        checker.fill(circuit, which, Points.PEAKS, rows, slopes)
        add_allowances(allowance, circuit, which, rows, slopes)
        return float(np.arctan(rows[0, allowance.first_row :].max()) / math.pi - 0.5)
