"""The metric H of a fit: an estimate of the inverse of its Lagrangian's second derivatives.

A step s that has changed the Lagrangian's gradient by y gives the BFGS update

    H  +=  (1 + y'Hy / s'y) ss' / s'y  -  (s y'H + Hy s') / s'y

H stays positive definite only if s'y > 0. Powell's damping sees to that: it mixes y with the change
that H foresaw, until s'y is at least a share of what was foreseen.
"""

from gpsfs.jit.policy import Array, helper
from gpsfs.least_squares.minimax.vectors import add_multiple, clear, combine, dot

_LEAST_CURVATURE = 0.2  # the share


@helper
def reset_metric(metric: Array, size: int, scale: float) -> None:
    """Make the metric of `size` unknowns a multiple of the identity."""
    for unknown in range(size):
        clear(metric[unknown])
        metric[unknown, unknown] = scale


@helper
def hold_unknown(metric: Array, size: int, held: int) -> None:
    """Leave the metric that the other unknowns have while this one can't move."""
    pivot = metric[held, held]
    if pivot <= 0:
        return
    for unknown in range(size):
        if unknown != held:
            add_multiple(metric[unknown], -metric[unknown, held] / pivot, metric[held])
            metric[unknown, held] = 0.0
    clear(metric[held])


@helper
def update_metric(
    metric: Array, size: int, step: Array, change: Array, foreseen: Array, image: Array
) -> None:
    """Learn from a step s, the `change` y, and the `foreseen` one. `image` is room for Hy."""
    curvature = dot(step, change)
    foreseen_curvature = dot(step, foreseen)
    least_curvature = _LEAST_CURVATURE * foreseen_curvature
    if not least_curvature > 0:
        return
    if curvature < least_curvature:
        share = (foreseen_curvature - least_curvature) / (foreseen_curvature - curvature)
        for unknown in range(size):
            change[unknown] = share * change[unknown] + (1 - share) * foreseen[unknown]
        curvature = least_curvature

    combine(image, change, metric, size)
    stretch = 1 + dot(change, image) / curvature
    for unknown in range(size):
        add_multiple(metric[unknown], (stretch * step[unknown] - image[unknown]) / curvature, step)
        add_multiple(metric[unknown], -step[unknown] / curvature, image)
