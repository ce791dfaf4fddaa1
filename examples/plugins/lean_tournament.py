"""A selection method: a tournament in which the smaller of two equals wins."""

import numpy as np

import gpsfs


@gpsfs.selection
def lean_tournament(group, count, rng, size: int = 7):
    """The best of `size`; of equals, the one with the fewest nodes."""
    best_first = np.lexsort((group.nodes, group.cost))
    places = rng.integers(len(group), size=(count, size))
    return best_first[places.min(axis=1)]
