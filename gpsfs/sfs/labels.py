"""Labels: individuals have the same structure when they have the same label."""

import numpy as np

from gpsfs.gp.operators.nursery import Change, Lineage
from gpsfs.jit.policy import Array, kernel


def fresh_labels(generation: int, individuals: int) -> Array:
    """A label for each slot that no other generation uses."""
    return np.arange(generation * individuals, (generation + 1) * individuals)


def inherit_labels(labels: Array, lineage: Lineage, generation: int) -> Array:
    """A child keeps its parent's label unless its structure was changed."""
    inherited = fresh_labels(generation, len(labels))
    _inherit(labels, lineage, inherited)
    return inherited


@kernel
def _inherit(labels: Array, lineage: Lineage, inherited: Array) -> None:
    for slot, parent in enumerate(lineage.parents):
        if lineage.changes[slot] != Change.STRUCTURE:
            inherited[slot] = labels[parent]


def composite_labels(generation: int, individuals: int) -> Array:
    """Labels for arrivals that are put together from several individuals' trees."""
    return -1 - fresh_labels(generation, individuals)
