"""Limits on the size and depth of trees, and on the memory that a population takes."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from gpsfs.config.errors import Fault, InputError
from gpsfs.config.settings import Settings, key
from gpsfs.config.values import Count, ItemNumber, OrUnlimited, Positive, Real
from gpsfs.gp.language import Language
from gpsfs.gp.population import MAX_DEPTH, MAX_NODES, Population
from gpsfs.jit.policy import Array

_GENERATIONS_IN_MEMORY = 3  # the parents, the children, and as much again as room to grow
_BYTES_PER_GIGABYTE = 1e9


class Limits(NamedTuple):
    """The limits that are in force, as numbers for kernels."""

    nodes: int  # the most nodes in an individual
    tree_nodes: Array  # [tree]: the most nodes, which is never above `nodes`
    tree_depth: Array  # [tree]: the greatest depth

    def allow(self, population: Population) -> Array:
        """Whether each individual is within the limits."""
        is_small_enough = population.spans["size"] <= self.tree_nodes
        is_shallow_enough = population.spans["depth"] <= self.tree_depth
        all_trees_fit = (is_small_enough & is_shallow_enough).all(axis=1)
        return np.asarray(all_trees_fit & (population.sizes() <= self.nodes))


class TreeLimits(Settings):
    """The keys under `tree[N]`."""

    max_nodes: OrUnlimited[Positive] = key(None, "The most nodes in tree N, counted from 0.")
    max_depth: OrUnlimited[Count] = key(None, "The greatest depth of tree N.")


class LimitSettings(Settings):
    """The keys that limit trees."""

    max_nodes: OrUnlimited[Positive] = key(
        None, f"The most nodes in an individual; never more than {MAX_NODES:,}.", le=MAX_NODES
    )
    max_depth: OrUnlimited[Count] = key(
        None,
        f"The greatest depth of a tree, where one node has 0; never more than {MAX_DEPTH:,}.",
        le=MAX_DEPTH,
    )
    tree: dict[ItemNumber, TreeLimits] = key({}, "")  # no help: the keys within have their own
    max_memory: Real = key(
        4.0, "The gigabytes that trees may take; a run that needs more stops and says so.", gt=0
    )

    def limits(self, language: Language) -> Limits:
        """For each tree, the strictest of its own limit, the common one and gpsfs's own."""
        nodes = _strictest(MAX_NODES, self.max_nodes)
        tree_nodes = []
        tree_depth = []
        for number in range(len(language.trees)):
            own = self.tree.get(number, TreeLimits())
            tree_nodes.append(_strictest(nodes, own.max_nodes))
            tree_depth.append(_strictest(MAX_DEPTH, self.max_depth, own.max_depth))
        return Limits(nodes, np.array(tree_nodes), np.array(tree_depth))

    def limit_faults(self, language: Language) -> Iterator[Fault]:
        """A fault for each limit that names no tree, or that no individual can meet."""
        yield from unknown_tree_faults("tree", self.tree, language)

        least_sizes = [language.least_size(tree) for tree in language.trees]
        least_depths = [language.least_depth(tree) for tree in language.trees]
        yield from _too_strict("max_nodes", self.max_nodes, sum(least_sizes))
        yield from _too_strict("max_depth", self.max_depth, max(least_depths))
        for number, own in self.tree.items():
            if number < len(language.trees):
                name = f"tree[{number}]"
                yield from _too_strict(f"{name}.max_nodes", own.max_nodes, least_sizes[number])
                yield from _too_strict(f"{name}.max_depth", own.max_depth, least_depths[number])

    def require_memory(self, generation_bytes: float) -> None:
        """Raise InputError if a run with generations of this size would exceed `max_memory`."""
        needed = _GENERATIONS_IN_MEMORY * generation_bytes / _BYTES_PER_GIGABYTE
        if needed > self.max_memory:
            cause = (
                f"the trees need about {needed:.3g} GB, more than the {self.max_memory:g} allowed; "
                "lower pop_size, max_nodes or max_depth, or raise this"
            )
            raise InputError(Fault(cause, "max_memory"))


def unknown_tree_faults(name: str, numbers: Iterable[int], language: Language) -> Iterator[Fault]:
    """A fault for each key `name[number]` whose number is that of no tree."""
    for number in numbers:
        if number >= len(language.trees):
            cause = f"this problem has {len(language.trees)} tree(s), counted from 0"
            yield Fault(cause, f"{name}[{number}]")


def _too_strict(name: str, limit: int | None, least_possible: int) -> Iterator[Fault]:
    if limit is not None and limit < least_possible:
        yield Fault(f"no tree can meet {limit}; this problem needs at least {least_possible}", name)


def _strictest(*limits: int | None) -> int:
    return min(limit for limit in limits if limit is not None)
