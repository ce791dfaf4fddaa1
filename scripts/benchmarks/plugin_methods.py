"""Plug-ins that do what built-in methods do, written as a user would."""

import random

import numpy as np

import gpsfs


@gpsfs.selection
def numpy_tournament(group, count, rng, size: int = 7):
    entrants = rng.integers(len(group), size=(count, size))
    return entrants[np.arange(count), group.cost[entrants].argmin(axis=1)]


@gpsfs.selection
def looping_tournament(group, count, size: int = 7):
    costs = group.cost.tolist()
    members = range(len(group))
    return [min(random.choices(members, k=size), key=costs.__getitem__) for _ in range(count)]


@gpsfs.operator
def own_crossover(mother, father):
    first = mother.replace(mother.point, father[father.point])
    second = father.replace(father.point, mother[mother.point])
    return first, second


@gpsfs.operator
def own_mutation(tree):
    return tree.replace(tree.point, tree.grow(tree[tree.point].type, depth=(0, 4)))
