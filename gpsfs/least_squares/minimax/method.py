"""The steps of a fit that lowers the greatest residual."""

import numpy as np

from gpsfs.gp.fitting import Fitting, Minimax, Trial, Unknowns
from gpsfs.jit.policy import Array
from gpsfs.least_squares.minimax.fits import MinimaxFits, MinimaxRules
from gpsfs.least_squares.minimax.grid_moves import step_to_minimax_neighbours
from gpsfs.least_squares.minimax.sqp import advance_minimax
from gpsfs.least_squares.minimax.subproblem import Subproblem

_FIRST_RADIUS = 1.0


class MinimaxMethod:
    """A `StepMethod` by sequential quadratic programming."""

    neighbour_tries = 4

    def __init__(
        self, fitting: Fitting, minimax: Minimax, unknowns: Unknowns, counts: Array, width: int
    ) -> None:
        self._unknowns = unknowns
        self._counts = counts
        self._grids = fitting.grids
        self._rules = MinimaxRules(
            constraints=int(minimax.constraints),
            levels=int(minimax.levels),
            hopeless=float(minimax.hopeless),
            longest_step=float(fitting.longest_step),
            patience=fitting.patience,
            has_grids=len(fitting.grids) > 0,
        )
        kept_residuals = fitting.residuals if self._rules.has_grids else 0
        self._fits = MinimaxFits.empty(len(counts), width, kept_residuals)
        self._work = Subproblem.empty(fitting.residuals, width)
        self._steps = np.empty(2 * width)
        self.states = self._fits.states

    def restart(self, fits: Array, rounds: Array | int) -> None:
        """Have some fits take their next point as their best, with so many rounds to go."""
        self.states["cost"][fits] = np.inf
        self.states["base_cost"][fits] = np.inf
        self.states["milestone"][fits] = np.inf
        self.states["radius"][fits] = min(_FIRST_RADIUS, self._rules.longest_step)
        self.states["rounds_left"][fits] = rounds

    def advance(self, trial: Trial) -> int:
        """Take in a round, and return how many fits go on."""
        return advance_minimax(
            self._fits, self._work, trial, self._unknowns, self._counts, self._rules
        )

    def start_rounding(self) -> Array:
        """The fits that are not hopeless. They are seen through, whatever rounding does to them."""
        is_evaluated = self.states["cost"] < np.inf
        has_hope = self.states["violation"] <= self._rules.hopeless
        self._rules = self._rules._replace(hopeless=np.inf)
        return np.flatnonzero(is_evaluated & has_hope)

    def sensitivities(self) -> Array:
        """The squared slopes of the residuals that decide the cost, summed by their multipliers."""
        return self._fits.sensitivities

    def step_to_neighbours(self, fits: Array) -> Array:
        """Move on the grids, for one round. A fit keeps its best point if the move is no better."""
        count = step_to_minimax_neighbours(
            self._fits,
            self._unknowns,
            self._counts,
            self._grids,
            fits,
            self._rules.constraints,
            self._steps,
            self._work.foreseen,
        )
        moved = fits[:count]
        self.states["base_cost"][moved] = np.inf
        self.states["rounds_left"][moved] = 1
        return moved
