"""How far a response strays from a mask at any frequency, not just at sampled ones.

A mask limits a filter's gain in some bands of frequencies; see `mask.py`. A band's *violation* is
by how many dB the gain leaves those limits at most.

A band is swept with a spacing that adapts. At a distance d from the nearest pole or zero, the gain
in dB has a curvature of at most `bending` / d^2. Between two points that are h apart, it therefore
bulges by at most

    bending * (h / d)^2 / 8

The sweep keeps h so small that even twice that bulge would be no worse than the worst violation so
far. So it slows down near poles and zeros, and where the response comes close to the mask.
"""

from typing import Any

import numpy as np

from gpsfs.circuits.analysis.fraction import ContinuedFraction
from gpsfs.circuits.analysis.response import (
    DECIBELS_PER_NEPER,
    TransferFunction,
    gain,
    pole_or_zero_distance,
    transfer_function,
)
from gpsfs.circuits.analysis.term_values import empty_term_values
from gpsfs.jit.lanes import WIDTH, lane_numbers, min_of_lanes, square_root, where
from gpsfs.jit.policy import Array, inlined, kernel

# A violation is found to within this many dB, plus this share of itself.
_ABSOLUTE_ACCURACY = 1e-7
_RELATIVE_ACCURACY = 1e-4

_FIRST_SPACING = 0.01  # of the frequency
_LEAST_SPACING = 1e-10  # of the frequency, so that the sweep gets past an undamped pole
_MOST_SPACING = 0.3  # of the distance d, beyond which d itself changes too much
_SAFETY = 0.8  # the share of the allowed spacing that the next block tries
_MOST_GROWTH = 4  # of the spacing, from one block to the next
_MOST_SHRINKING = 16


def band_violations(network: Array, output: int, bands: Array) -> tuple[float, int, Array]:
    """A graph's worst violation in dB, how many bands it meets, and its violation of each band."""
    fraction = ContinuedFraction.empty(len(network))
    violations = np.empty(len(bands))
    worst, hits = _check_network(
        network, output, fraction, empty_term_values(fraction), bands, violations
    )
    return worst, hits, violations


@kernel
def _check_network(
    network: Array,
    output: int,
    fraction: ContinuedFraction,
    term_values: Array,
    bands: Array,
    violations: Array,
) -> tuple[float, int]:
    """Fill `violations` for the gain to the node at index `output`; returns the worst and the hits.

    `fraction` and `term_values` are working memory.
    """
    transfer = transfer_function(network, output, fraction, term_values)
    return check_mask(transfer, bands, violations)


@inlined
def check_mask(transfer: TransferFunction, bands: Array, violations: Array) -> tuple[float, int]:
    """Fill in each band's violation, and return the worst and the number of bands that are met."""
    worst = 0.0
    hits = 0
    for index, band in enumerate(bands):
        violation = _worst_violation(transfer, band)
        violations[index] = violation
        worst = max(worst, violation)
        if violation == 0:
            hits += 1
    return worst, hits


@inlined
def _worst_violation(transfer: TransferFunction, band: Any) -> float:
    """By how many dB the gain leaves the band's limits at most, or 0 if the band is met."""
    bending = 2 * DECIBELS_PER_NEPER * transfer.shape.term_count
    worst = 0.0
    omega = band.start
    spacing = _FIRST_SPACING * band.start
    while True:
        points = lane_numbers() * spacing + omega
        points = where(points < band.end, points, band.end)
        decibels = gain(transfer, points)
        above_floor = decibels - band.floor
        below_ceiling = band.ceiling - decibels
        margin = where(above_floor < below_ceiling, above_floor, below_ceiling)
        worst = max(worst, -min_of_lanes(margin))

        # The relative spacing is h / d, from 2 * bending * (h / d)^2 / 8 = harmless_bulge.
        harmless_bulge = margin + worst + _ABSOLUTE_ACCURACY + _RELATIVE_ACCURACY * worst
        relative_spacing = square_root(harmless_bulge * (4 / bending))
        relative_spacing = where(relative_spacing < _MOST_SPACING, relative_spacing, _MOST_SPACING)
        allowed = min_of_lanes(relative_spacing * pole_or_zero_distance(transfer, points))
        allowed = max(allowed, _LEAST_SPACING * omega)

        if spacing <= allowed:  # the next block starts at this one's last point
            omega += (WIDTH - 1) * spacing
            if omega >= band.end:
                return worst
            spacing = min(_SAFETY * allowed, _MOST_GROWTH * spacing)
        else:  # this block is swept again, more finely
            spacing = max(_SAFETY * allowed, spacing / _MOST_SHRINKING)
