"""Standard errors and intervals, from the slopes of the residuals at the best fit.

    covariance of the constants = s² (J'J)⁻¹ / share

J is the Jacobian, s² the residuals' variance, and the share that of `independent_share`. Where the
scatter S is uneven, (J'J)⁻¹ becomes (J'J)⁻¹ J'S²J (J'J)⁻¹. Since a constant is a logarithm, an
interval reaches further above a value than below it.
"""

import math
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.equivalent.answer.residuals import independent_share, relative_scatter
from gpsfs.circuits.equivalent.measurements.points import Points
from gpsfs.circuits.equivalent.model.circuit import Circuit, Parameter
from gpsfs.circuits.equivalent.model.response import response_of
from gpsfs.jit.policy import Array

_LEAST_SINGULAR_VALUE = 1e-13
_LEAST_DEVIATION = 1e-9  # of the residuals; less is rounding, and would hide what is undetermined
# Beyond these errors of a constant, the slopes at the best fit no longer tell its range.
_GREATEST_LOG_ERROR = 0.5
_GREATEST_EXPONENT_ERROR = 0.2
_AT_BOUND = 1e-9
# A solution is another one if a constant differs by so many errors, and by so much more.
_RIVAL_ERRORS = 3
_LEAST_RIVAL_DISTANCE = 1e-3


class Status(StrEnum):
    """What a value rests on."""

    FITTED = "fitted"
    FIXED = "fixed"  # by the user
    AT_BOUND = "at a bound"
    UNDETERMINED = "undetermined"


class Estimate(NamedTuple):
    """A parameter's value, with its standard error and its 95% interval, which may be NaN."""

    name: str
    unit: str
    value: float
    error: float
    low: float
    high: float
    status: Status


class Spread(NamedTuple):
    """How well the constants are known."""

    # [constant, direction]: how far each moves for one standard error in each independent direction
    deviations: Array
    quantile: float  # the errors to an end of a 95% interval
    independent_share: float
    has_rival: bool = False  # whether it has been widened to reach another solution

    def reaching(self, offsets: Array) -> "Spread":
        """The spread that also covers the furthest of other solutions, at these offsets.

        If one of two is right with equal chances, the error is their distance over √2.
        """
        errors = np.linalg.norm(self.deviations, axis=1)
        beyond = (np.abs(offsets) - _RIVAL_ERRORS * errors).max(axis=1)
        if beyond.max() < _LEAST_RIVAL_DISTANCE:
            return self
        deviations = np.column_stack([self.deviations, offsets[beyond.argmax()] / math.sqrt(2)])
        return self._replace(deviations=deviations, has_rival=True)


def spread_of(circuit: Circuit, constants: Array, points: Points, is_free: Array) -> Spread:
    """The spread of the constants of a fit, in which only the free ones have moved."""
    impedance, slopes = response_of(circuit, constants, points.omegas)
    residuals = points.weighted(points.values - impedance)
    weighted = points.weighted(slopes[is_free])
    jacobian = np.hstack([weighted.real, weighted.imag]).T

    freedom = max(points.number_count - int(is_free.sum()), 1)
    share = independent_share(residuals, points.number_count)
    deviation = math.sqrt(np.sum(np.abs(residuals) ** 2) / freedom / share)
    by_number, singular_values, directions = np.linalg.svd(jacobian, full_matrices=False)
    lengths = max(deviation, _LEAST_DEVIATION) / np.maximum(singular_values, _LEAST_SINGULAR_VALUE)

    scatter = np.tile(relative_scatter(residuals, points.number_count), 2)
    mixing = np.linalg.qr(by_number * scatter[:, np.newaxis]).R

    deviations = np.zeros((len(constants), len(lengths)))
    deviations[is_free] = (directions.T * lengths) @ mixing.T
    return Spread(deviations, _student_quantile(freedom * share), share)


def _student_quantile(freedom: float) -> float:
    # Only here, since SciPy is slow to import, and a search needs none of it.
    from scipy.special import stdtrit

    return float(stdtrit(max(freedom, 1.0), 0.975))


def estimates_of(
    parameters: Sequence[Parameter], constants: Array, spread: Spread, lower: Array, upper: Array
) -> list[Estimate]:
    """The estimate of each parameter, whose constants have these bounds."""
    errors = np.linalg.norm(spread.deviations, axis=1)
    columns = zip(parameters, constants.tolist(), errors.tolist(), lower, upper, strict=True)
    return [
        _estimate(parameter, constant, error, spread.quantile, (least, greatest))
        for parameter, constant, error, least, greatest in columns
    ]


def _estimate(
    parameter: Parameter,
    constant: float,
    error: float,
    quantile: float,
    bounds: tuple[float, float],
) -> Estimate:
    least, greatest = bounds
    as_value = math.exp if parameter.is_logarithmic else float
    value = as_value(constant)
    if least == greatest:
        return Estimate(parameter.name, parameter.unit, value, 0.0, value, value, Status.FIXED)
    if error > (_GREATEST_LOG_ERROR if parameter.is_logarithmic else _GREATEST_EXPONENT_ERROR):
        unknown = (math.nan, math.nan, math.nan)
        return Estimate(parameter.name, parameter.unit, value, *unknown, Status.UNDETERMINED)

    is_at_bound = min(constant - least, greatest - constant) < _AT_BOUND
    return Estimate(
        name=parameter.name,
        unit=parameter.unit,
        value=value,
        error=error * value if parameter.is_logarithmic else error,
        low=as_value(max(constant - quantile * error, least)),
        high=as_value(min(constant + quantile * error, greatest)),
        status=Status.AT_BOUND if is_at_bound else Status.FITTED,
    )
