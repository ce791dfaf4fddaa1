"""A survival rule: each child competes with its own parent."""

import numpy as np

import gpsfs


@gpsfs.survival
def crowding(group, count):
    """A child that is worse than its parent gives way to that parent."""
    ids = group.id.tolist()
    place_of = {ids[member]: member for member in range(count, len(group))}
    children = np.arange(count)
    parents = np.array([place_of.get(group.parent[child], child) for child in children])
    return np.where(group.cost[children] <= group.cost[parents], children, parents)
