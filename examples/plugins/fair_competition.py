"""Hu and Goodman's hierarchical fair competition, as a migration rule."""

import numpy as np

import gpsfs


@gpsfs.migration
def fair_competition(group, rng, renewal: float = 0.25):
    """Each subpopulation is a level of fitness. Those that outgrow theirs move up."""
    levels = group.subpops
    size = len(group) // levels
    # The admission thresholds follow the search: they split its distinct costs into equal shares.
    distinct = np.unique(group.cost)
    thresholds = distinct[len(distinct) * np.arange(1, levels) // levels]
    deserved = 1 + (group.cost[:, np.newaxis] < thresholds).sum(axis=1)
    level_of = np.maximum(deserved, group.subpop)

    best_first = np.argsort(group.cost, kind="stable")
    arrangement = []
    for level in range(1, levels + 1):
        members = best_first[level_of[best_first] == level][:size]
        if level == 1:  # the room that is left at the base goes to random newcomers
            members = members[: round((1 - renewal) * size)]
        elif len(members) > 0:  # and that of a higher level to copies of its own
            members = np.append(members, rng.choice(members, size - len(members)))
        arrangement.append(members)
    return arrangement
