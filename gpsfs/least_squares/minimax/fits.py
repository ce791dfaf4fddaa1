"""What is kept of each minimax fit from one round to the next."""

from typing import NamedTuple

import numpy as np

from gpsfs.jit.lanes import aligned_zeros
from gpsfs.jit.policy import Array
from gpsfs.least_squares.minimax.subproblem import MEMBER, most_members

RECENT_BASES = 8  # a point becomes the base if it is better than the worst of the last so many

_STATE = np.dtype(
    [
        ("cost", "f8"),  # at the best point
        ("violation", "f8"),  # there
        ("base_cost", "f8"),  # infinite until the fit has a base
        ("promise", "f8"),  # the fall in cost that the linear model gives for the whole step
        ("share", "f8"),  # of the step, which is being tried
        ("radius", "f8"),  # by which a step may move any constant
        ("milestone", "f8"),  # the cost at the last real progress
        ("tried_cost", "f8"),  # the foreseen cost of the last grid move from the best point
        ("rounds_left", "i8"),
        ("idle_rounds", "i8"),  # since that progress
        ("members", "i8"),  # the size of the working set
        ("bases", "i8"),  # how many there have been
    ]
)


class MinimaxRules(NamedTuple):
    """Copies of the problem's `Minimax` and so on, in a form that kernels can read."""

    constraints: int
    levels: int
    hopeless: float
    longest_step: float
    patience: int
    has_grids: bool


class MinimaxFits(NamedTuple):
    """Each fit's best point so far, and its *base*: the point that its step starts from."""

    states: Array  # [fit]
    points: Array  # [fit, constant]: the best
    bases: Array  # [fit, constant]
    recent_costs: Array  # [fit, RECENT_BASES]
    steps: Array  # [fit, unknown]
    gradients: Array  # [fit, unknown]: the Lagrangian's at the base, without the bounds' part
    forces: Array  # [fit, unknown]: the same with the bounds' part, so that step = -H force
    metrics: Array  # [fit, unknown, unknown]: H
    members: Array  # [fit, member]: the working set of the last step
    # The linear model at the best point, which is only kept for fits that are to be rounded.
    residuals: Array  # [fit, residual]
    slopes: Array  # [fit, constant, residual]
    sensitivities: Array  # [fit, constant]
    vectors: Array  # [4, unknown]: working memory

    @classmethod
    def empty(cls, fits: int, width: int, kept_residuals: int) -> "MinimaxFits":
        """Room for so many fits, each of up to `width` unknowns, a multiple of `WIDTH`."""
        states = np.zeros(fits, _STATE)
        states["cost"] = np.inf
        return cls(
            states=states,
            points=np.zeros((fits, width)),
            bases=np.zeros((fits, width)),
            recent_costs=np.zeros((fits, RECENT_BASES)),
            steps=aligned_zeros(fits, width),
            gradients=aligned_zeros(fits, width),
            forces=aligned_zeros(fits, width),
            metrics=aligned_zeros(fits, width, width),
            members=np.zeros((fits, most_members(width)), MEMBER),
            residuals=np.zeros((fits, kept_residuals)),
            slopes=np.zeros((fits, width, kept_residuals)),
            sensitivities=np.zeros((fits, width)),
            vectors=aligned_zeros(4, width),
        )
