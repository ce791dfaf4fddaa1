"""The moves of the discrete search that follows a fit, chosen on its normal equations."""

import numpy as np

from gpsfs.engine.tuning.marquardt import Fits
from gpsfs.gp.fitting import CONTINUOUS, Unknowns, nearest
from gpsfs.jit.policy import Array, inlined, kernel


@kernel
def round_one_each(
    fits: Fits, unknowns: Unknowns, counts: Array, grids: Array, active: Array
) -> int:
    """Fix each fit's most telling free constant at its nearest allowed value, for the others to
    make up for. The fits that had one are moved to the front of `active`, and counted."""
    constants, listed = unknowns.population.genes.constants, 0
    for fit in active:
        first, chosen, weight = unknowns.population.spans[fit, 0].first_constant, -1, -1.0
        for index in range(first, first + counts[fit]):
            is_free = (
                unknowns.grids[index] != CONTINUOUS
                and unknowns.lower[index] < unknowns.upper[index]
            )
            if is_free and fits.normals[fit, index - first, index - first] > weight:
                chosen, weight = index, fits.normals[fit, index - first, index - first]
        if chosen >= 0:
            grid = grids[unknowns.grids[chosen]]
            _fix(unknowns, chosen, grid[nearest(grid, constants[chosen])])
            active[listed] = fit
            listed += 1
    return listed


@kernel
def step_to_neighbours(
    fits: Fits, unknowns: Unknowns, counts: Array, grids: Array, active: Array, steps: Array
) -> int:
    """Move the one or two constants whose next allowed values promise the most. The fits that had
    such a move are moved to the front of `active`, and counted."""
    constants, listed = unknowns.population.genes.constants, 0
    for fit in active:
        first, moves = unknowns.population.spans[fit, 0].first_constant, 2 * counts[fit]
        for move in range(moves):  # each constant down, then up
            index = first + move // 2
            steps[move] = _neighbour(unknowns, grids, index, move % 2) - constants[index]
        gradient, normal, gain, best = fits.gradients[fit], fits.normals[fit], 0.0, (0, 0)
        for a in range(moves):
            alone = steps[a] * (2 * gradient[a // 2] + steps[a] * normal[a // 2, a // 2])
            if alone < gain:
                gain, best = alone, (a, a)
            for b in range(a // 2 * 2 + 2, moves):
                slope = 2 * (gradient[b // 2] + steps[a] * normal[a // 2, b // 2])
                together = alone + steps[b] * (slope + steps[b] * normal[b // 2, b // 2])
                if together < gain:
                    gain, best = together, (a, b)
        if gain < 0:
            for move in best:
                _fix(unknowns, first + move // 2, fits.points[fit, move // 2] + steps[move])
            active[listed] = fit
            listed += 1
    return listed


@inlined
def _neighbour(unknowns: Unknowns, grids: Array, index: int, is_up: int) -> float:
    """The next allowed value, or the constant itself if there is none."""
    value = float(unknowns.population.genes.constants[index])
    if unknowns.grids[index] == CONTINUOUS:
        return value
    grid = grids[unknowns.grids[index]]
    place = nearest(grid, value) + 2 * is_up - 1
    return float(grid[place]) if 0 <= place < len(grid) and grid[place] < np.inf else value


@inlined
def _fix(unknowns: Unknowns, index: int, value: float) -> None:
    unknowns.population.genes.constants[index] = unknowns.lower[index] = unknowns.upper[index] = (
        value
    )
