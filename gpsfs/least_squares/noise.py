"""How large the residuals of a fit are, as the kind of noise that explains them best.

If all noise were taken as normal, a model could gain much by bending to one outlier, or to the
few largest values of a table whose errors are relative. So the residuals are also taken as noise
with outliers, for which Student's t distribution stands.

The two are compared by the mean of -ln(density) over the residuals, which is what it takes to
state one of them. For normal noise that is ln(sqrt(2 pi e) * its standard deviation), so any such
length can be given as a standard deviation, which is called the noise level.
"""

import math

import numpy as np

from gpsfs.jit.policy import Array

ROUNDING_ERROR = 1e-15  # a smaller standardized error says nothing, since rounding is as large

_FREEDOM = 3  # the degrees of freedom of Student's t; so few give it heavy tails
_REWEIGHTINGS = 15
_STUDENT_DENSITY_AT_ZERO = (
    math.gamma((_FREEDOM + 1) / 2) / math.gamma(_FREEDOM / 2) / math.sqrt(_FREEDOM * math.pi)
)
_SQRT_2_PI_E = math.sqrt(2 * math.pi * math.e)


def noise_level(residuals: Array) -> float:
    """The standard deviation of normal noise that would take as long to state as the residuals.

    It is infinite if a residual is not finite.
    """
    squares = residuals**2 + ROUNDING_ERROR**2
    as_normal = math.sqrt(squares.mean())
    with_outliers = _level_with_outliers(squares)
    if math.isfinite(as_normal) and math.isfinite(with_outliers):
        return min(as_normal, with_outliers)
    return math.inf


def _level_with_outliers(squares: Array) -> float:
    """The noise level under Student's t, whose most likely scale is found by reweighting."""
    squared_scale = np.median(squares)
    for _ in range(_REWEIGHTINGS):
        weights = (_FREEDOM + 1) / (_FREEDOM + squares / squared_scale)
        squared_scale = np.mean(weights * squares)

    # The mean of -ln(density) is ln(scale / density at zero) + tail_length.
    tail_length = (_FREEDOM + 1) / 2 * np.log1p(squares / (_FREEDOM * squared_scale)).mean()
    scale = np.sqrt(squared_scale)
    return float(scale * np.exp(tail_length) / (_STUDENT_DENSITY_AT_ZERO * _SQRT_2_PI_E))
