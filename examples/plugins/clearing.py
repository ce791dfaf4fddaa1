"""A sharing rule: only the best few of each structure keep their cost."""

from collections import Counter

import numpy as np

import gpsfs


@gpsfs.sharing
def clearing(group, winners: int = 10):
    """All but the `winners` best of a structure come last in selection."""
    cost = group.cost
    labels = group.label.tolist()
    seen = Counter()
    for member in np.argsort(cost, kind="stable").tolist():
        seen[labels[member]] += 1
        if seen[labels[member]] > winners:
            cost[member] = np.inf
    return cost
