"""The hypervolume of a front: the size of the region that it dominates, up to a reference point.

A front that is better anywhere, and nowhere worse, has a larger one. The region is a union of
boxes, each of which has one corner at the reference point and the opposite one at an individual.
"""

import numpy as np

from gpsfs.gp.problem import adjusted
from gpsfs.jit.policy import Array, inlined, kernel

MAX_OBJECTIVES = 4  # each further one multiplies the time by the number of individuals


def hypervolume(values: Array, reference_point: Array | None) -> float:
    """That of standardized values[individual, objective]; NaN beyond `MAX_OBJECTIVES`.

    With no reference point, each value is replaced by its adjusted form, which is 0 at worst, and
    the boxes start at 0. That needs no knowledge of the problem, and is the same for all its runs.
    """
    if values.shape[1] > MAX_OBJECTIVES:
        return np.nan
    sides = adjusted(values) if reference_point is None else reference_point - values
    return _volume_of_boxes(sides[(sides > 0).all(axis=1)])


def _volume_of_boxes(sides: Array) -> float:
    """The volume of the union of boxes that start at 0, given as sides[box, dimension].

    Along the last dimension the union is cut into slabs, one for each box. Through the slab that
    ends at a box's side pass that box and all that are longer.
    """
    if len(sides) == 0:
        return 0.0
    if sides.shape[1] == 2:
        sides = np.column_stack([sides, np.ones(len(sides))])
    sides = sides[np.argsort(-sides[:, -1], kind="stable")]
    thicknesses = -np.diff(sides[:, -1], append=0.0)
    if sides.shape[1] == 3:
        return float(_volume_of_slabs(sides, thicknesses, np.empty((2, len(sides), 2))))

    volume = 0.0
    for box in np.flatnonzero(thicknesses):
        volume += thicknesses[box] * _volume_of_boxes(sides[: box + 1, :-1])
    return float(volume)


@kernel
def _volume_of_slabs(sides: Array, thicknesses: Array, room: Array) -> float:
    """The volume in three dimensions. A slab's outline is a staircase, which each box may add to.

    `room` holds two lists of steps, each a width and a height, by falling width.
    """
    steps = room[0]
    spare = room[1]
    count = 0
    volume = 0.0
    for box in range(len(sides)):
        count = _add_step(steps[:count], sides[box, 0], sides[box, 1], spare)
        steps, spare = spare, steps
        volume += thicknesses[box] * _area(steps[:count])
    return volume


@inlined
def _add_step(steps: Array, width: float, height: float, new_steps: Array) -> int:
    """Fill `new_steps` with the staircase that has one more rectangle, and return its length."""
    wider = 0
    while wider < len(steps) and steps[wider, 0] >= width:
        wider += 1

    count = 0
    for step in range(wider):
        count = _append_if_higher(new_steps, count, steps[step, 0], steps[step, 1])
    count = _append_if_higher(new_steps, count, width, height)
    for step in range(wider, len(steps)):
        count = _append_if_higher(new_steps, count, steps[step, 0], steps[step, 1])
    return count


@inlined
def _append_if_higher(steps: Array, count: int, width: float, height: float) -> int:
    """Add a step to the `count` that there are, unless the last covers it. Returns their number."""
    if count > 0 and steps[count - 1, 1] >= height:
        return count
    steps[count, 0] = width
    steps[count, 1] = height
    return count + 1


@inlined
def _area(steps: Array) -> float:
    area = 0.0
    height_below = 0.0
    for step in range(len(steps)):
        area += steps[step, 0] * (steps[step, 1] - height_below)
        height_below = steps[step, 1]
    return area
