"""How large a formula's residuals are, as the kind of noise that explains them best.

If all noise were taken as normal, a formula could gain much by bending to one outlier, or to the
few largest values of a table whose errors are relative.
"""

import math

import numpy as np

from gpsfs.jit.policy import Array

ROUNDING = 1e-15  # no standardized error means less
_FREEDOM, _ROUNDS = 3, 15  # of Student's t, which stands for noise with outliers
_STUDENT_PEAK = math.gamma((_FREEDOM + 1) / 2) / math.gamma(_FREEDOM / 2)
_STUDENT_PEAK /= math.sqrt(_FREEDOM * math.pi)
_NORMAL_WIDTH = math.sqrt(2 * math.pi * math.e)


def noise_level(residuals: Array) -> float:
    """The standard deviation of normal noise that would take as long to state."""
    squares = residuals**2 + ROUNDING**2
    levels = (math.sqrt(squares.mean()), _level_with_outliers(squares))
    return min(levels) if np.isfinite(levels).all() else math.inf


def _level_with_outliers(squares: Array) -> float:
    """Under Student's t, whose most likely scale is found by reweighting."""
    variance = np.median(squares)
    for _ in range(_ROUNDS):
        weights = (_FREEDOM + 1) / (_FREEDOM + squares / variance)
        variance = np.mean(weights * squares)
    tails = (_FREEDOM + 1) / 2 * np.log1p(squares / (_FREEDOM * variance)).mean()
    return float(np.sqrt(variance) * np.exp(tails) / (_STUDENT_PEAK * _NORMAL_WIDTH))
