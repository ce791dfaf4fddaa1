"""What a minimax fit lowers:

    cost = greatest objective residual + PENALTY * max(0, greatest constraint residual + MARGIN)

The penalty is exact: the least cost meets the constraints, unless giving up one unit of them would
gain more than `PENALTY` units of the objective. The margin makes it meet them strictly.
"""

import math
from typing import NamedTuple

import numpy as np

from gpsfs.jit.policy import Array, helper, inlined

PENALTY = 30.0
MARGIN = 1e-4


class Peaks(NamedTuple):
    """The greatest residual of each kind."""

    objective: float  # 0 if there is none
    constraint: float  # minus infinity if there is none


@helper
def peaks_of(residuals: Array, constraints: int) -> Peaks:
    """The peaks of residuals of which the last so many are constraints."""
    objectives = len(residuals) - constraints
    objective = _greatest(residuals[:objectives])
    if objective == -np.inf:
        objective = 0.0
    return Peaks(objective, _greatest(residuals[objectives:]))


@inlined
def excess_of(peaks: Peaks) -> float:
    """By how much the constraints miss their margin."""
    return max(0.0, peaks.constraint + MARGIN)


@inlined
def cost_of(peaks: Peaks) -> float:
    """The cost, which is infinite if any residual was NaN."""
    return peaks.objective + PENALTY * excess_of(peaks)


@inlined
def _greatest(values: Array) -> float:
    """The greatest value, where NaN counts as infinity."""
    greatest = -np.inf
    for value in values:
        if math.isnan(value):
            return np.inf
        greatest = max(greatest, value)
    return greatest
