"""Fitting a circuit's values to target eigenvalues, in up to three stages.

The first two compare characteristic polynomials, from afar and then from close by; see
`polynomial_residuals.py`. Where the tolerance leaves room, or a target is hardly damped, the fit
ends on the misses, which are the eigenvalues' own relative errors; see `miss_residuals.py`.
"""

import numpy as np

from gpsfs.circuits.fitting.base import CircuitFitting
from gpsfs.circuits.fitting.miss_residuals import fill_miss_residuals
from gpsfs.circuits.fitting.polynomial_residuals import (
    POLYNOMIAL_STAGES,
    ComparisonPoints,
    fill_polynomial_residuals,
    most_points,
)
from gpsfs.circuits.goals.eigenvalue_error import EigenvalueScorer
from gpsfs.circuits.goals.misses import EigenvalueGoal
from gpsfs.circuits.growth.development import Development
from gpsfs.gp.fitting import Trial, Unknowns
from gpsfs.gp.population import Population

_NEARLY_EXACT = 1e-6  # a tolerance below this leaves no room to trade one miss for another
_HARDLY_DAMPED = 1e-4  # of a target's magnitude; the polynomial hardly shows a smaller real part


class EigenvalueFitting(CircuitFitting):
    """Fits a circuit's values so that its eigenvalues meet the targets of a goal."""

    stages = POLYNOMIAL_STAGES

    def __init__(
        self, development: Development, targets: tuple[complex, ...], goal: EigenvalueGoal
    ) -> None:
        super().__init__(development)
        self._goal = goal
        self._points = ComparisonPoints.of(targets)
        self.residuals = 2 * most_points(targets)  # a size and a phase at each point
        # Merging parts can remove an eigenvalue at 0, which is welcome unless 0 is a target.
        self.keeps_zeros = 0 in targets

        # Only such goals need a final stage on the misses. Other fits end on the polynomials.
        is_hardly_damped = any(0 < -each.real < _HARDLY_DAMPED * abs(each) for each in targets)
        if goal.tolerance > _NEARLY_EXACT or is_hardly_damped:
            self.final_stage = POLYNOMIAL_STAGES  # stages count from 0, so this one follows those

    def unknowns(self, population: Population) -> Unknowns:
        """As for any circuit, but this also makes the working memory of the last stage."""
        unknowns = super().unknowns(population)
        graph_size = len(self.buffers.graph.network)
        self._scorer = EigenvalueScorer.of(self._goal, is_relative=True, graph_size=graph_size)
        # [eigenvalue, constant]: the derivative of the one by the other
        self._root_slopes = np.zeros((self._scorer.target_count, graph_size), complex)
        return unknowns

    def evaluate(self, trial: Trial) -> None:
        """Fill in the residuals and Jacobians of the stage that the active fits are in."""
        first_fit = trial.active[0]
        if trial.stages[first_fit] == self.final_stage:  # all fits enter it together
            fill_miss_residuals(self._scorer, self._root_slopes, trial, self.buffers)
        else:
            fill_polynomial_residuals(self._points, trial, self.buffers)
