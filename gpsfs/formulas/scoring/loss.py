"""What a formula's errors cost, and the line that makes that cost least.

    prediction = offset + slope * the tree's value
    residual   = (prediction - target) * error_scale

Without linear scaling, the offset is 0 and the slope is 1. With it, they are fitted to each tree
whenever it is scored, so the search only has to find the right shape.

Least squares fit the line for the squared loss. They serve for the absolute loss too, since
|r| = r^2 / |r|: each row is weighted by 1 / |r| under the last line, and the fit is repeated.
"""

from typing import NamedTuple

import numpy as np

from gpsfs.formulas.scoring.cases import Cases, real_lanes
from gpsfs.jit.lanes import WIDTH, Lanes, broadcast, load, magnitude, sum_of_lanes, where
from gpsfs.jit.policy import Array, inlined, kernel

LEAST_RESIDUAL = 1e-12  # added to |r| in the weight 1 / |r|, so that an exact row's stays finite
_ABSOLUTE_LOSS_FITS = 15  # they come close to the best line, but not to its last digit
# Values whose variance is below this share of their squared mean differ by rounding alone.
_ROUNDING_VARIANCE = 1e-24


class Loss(NamedTuple):
    """How the errors of a tree become its standardized fitness."""

    is_squared: bool  # or else a row costs its absolute error
    is_scaled: bool  # whether there is linear scaling
    is_mean: bool  # the mean error, or the root mean square; or else the sum of the rows' costs
    error_scale: float  # errors are multiplied by it
    cutoff: float  # the cap on a row's error, and the error of a row whose prediction is NaN


class ScalingLine(NamedTuple):
    """The prediction is `offset + slope * value`, for a tree's value."""

    offset: float
    slope: float


def spread_of(targets: Array, is_squared: bool) -> float:
    """The error of the best constant: a root mean square, or else a mean absolute error.

    It serves as a unit for errors, so it is never 0: targets that are all one value give the size
    of that value, and zeros give 1.
    """
    largest = float(abs(targets).max())
    if largest == 0:
        return 1.0
    if targets.min() == targets.max():
        return largest

    relative = targets / largest  # so that no square overflows or vanishes
    if is_squared:
        return largest * float(relative.std())
    return largest * float(abs(relative - np.median(relative)).mean())


@inlined
def residuals_at(values: Array, line: ScalingLine, cases: Cases, loss: Loss, row: int) -> Lanes:
    """The residuals of a tree with these values, in the `WIDTH` rows from `row` on."""
    predictions = load(values, row) * line.slope + line.offset
    return (predictions - load(cases.targets, row)) * loss.error_scale


@kernel
def best_line(values: Array, cases: Cases, loss: Loss) -> ScalingLine:
    """The line that takes a tree's values nearest to the targets, if the loss has scaling."""
    line = ScalingLine(offset=0.0, slope=1.0)
    if not loss.is_scaled:
        return line

    fits = 1 if loss.is_squared else _ABSOLUTE_LOSS_FITS
    for fit in range(fits):
        line = _least_squares_line(values, cases, loss, last_line=line, is_weighted=fit > 0)
    return line


@inlined
def _least_squares_line(
    values: Array, cases: Cases, loss: Loss, last_line: ScalingLine, is_weighted: bool
) -> ScalingLine:
    """The regression line of the targets, y, on a tree's values, x.

    If it is weighted, each row counts by the inverse of its residual under `last_line`.
    """
    weight_sums = broadcast(0.0)
    x_sums = broadcast(0.0)
    y_sums = broadcast(0.0)
    xx_sums = broadcast(0.0)
    xy_sums = broadcast(0.0)
    for row in range(0, cases.rows, WIDTH):
        weight = where(real_lanes(cases, row), 1.0, 0.0)
        if is_weighted:
            error = magnitude(residuals_at(values, last_line, cases, loss, row))
            weight = weight / (error + LEAST_RESIDUAL)
        # Both are measured from the first row, so that large means don't cancel in the variance.
        x = load(values, row) - values[0]
        y = (load(cases.targets, row) - cases.targets[0]) * loss.error_scale
        weight_sums = weight_sums + weight
        x_sums = x_sums + weight * x
        y_sums = y_sums + weight * y
        xx_sums = xx_sums + weight * x * x
        xy_sums = xy_sums + weight * x * y

    total_weight = sum_of_lanes(weight_sums)
    x_mean = sum_of_lanes(x_sums) / total_weight
    y_mean = sum_of_lanes(y_sums) / total_weight
    variance = sum_of_lanes(xx_sums) / total_weight - x_mean * x_mean
    covariance = sum_of_lanes(xy_sums) / total_weight - x_mean * y_mean

    mean_value = x_mean + values[0]
    values_vary = variance > _ROUNDING_VARIANCE * mean_value * mean_value
    slope = covariance / variance if values_vary else 0.0
    offset = y_mean - slope * mean_value
    return ScalingLine(offset / loss.error_scale + cases.targets[0], slope / loss.error_scale)
