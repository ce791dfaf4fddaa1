"""Limits on trees, individuals and the population's memory."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from gpsfs.config.errors import Fault, InputError
from gpsfs.config.settings import Settings, key
from gpsfs.config.values import Count, Index, Limit, Positive, Real
from gpsfs.gp.language import Language
from gpsfs.gp.population import MAX_DEPTH, MAX_NODES, Population
from gpsfs.jit.policy import Array


class Limits(NamedTuple):
    nodes: int
    tree_nodes: Array
    tree_depth: Array

    def allow(self, population: Population) -> Array:
        """Whether each individual is within the limits."""
        spans = population.spans
        trees_fit = (spans["size"] <= self.tree_nodes) & (spans["depth"] <= self.tree_depth)
        return np.asarray(trees_fit.all(axis=1) & (population.sizes() <= self.nodes))


class TreeLimits(Settings):
    max_nodes: Limit[Positive] = key(None, "The most nodes in tree N, counted from 0.")
    max_depth: Limit[Count] = key(None, "The greatest depth of tree N.")


class LimitSettings(Settings):
    max_nodes: Limit[Positive] = key(
        None, f"The most nodes in an individual; never more than {MAX_NODES:,}.", le=MAX_NODES
    )
    max_depth: Limit[Count] = key(
        None,
        f"The greatest depth of a tree, where one node has 0; never more than {MAX_DEPTH:,}.",
        le=MAX_DEPTH,
    )
    tree: dict[Index, TreeLimits] = key({}, "")
    max_memory: Real = key(
        4.0, "The gigabytes that trees may take; a run that needs more stops and says so.", gt=0
    )

    def limits(self, language: Language) -> Limits:
        nodes = self.max_nodes or MAX_NODES
        own = [self.tree.get(number, TreeLimits()) for number in range(len(language.trees))]
        return Limits(
            nodes,
            np.array([_least(nodes, tree.max_nodes) for tree in own]),
            np.array([_least(MAX_DEPTH, self.max_depth, tree.max_depth) for tree in own]),
        )

    def limit_faults(self, language: Language) -> Iterator[Fault]:
        """Limits that no individual can meet."""
        yield from unknown_trees("tree", self.tree, language)
        sizes = [language.least_size(tree) for tree in language.trees]
        depths = [language.least_depth(tree) for tree in language.trees]
        bounds = [
            ("max_nodes", self.max_nodes, sum(sizes)),
            ("max_depth", self.max_depth, max(depths)),
        ]
        for number, tree in self.tree.items():
            if number < len(sizes):
                bounds.append((f"tree[{number}].max_nodes", tree.max_nodes, sizes[number]))
                bounds.append((f"tree[{number}].max_depth", tree.max_depth, depths[number]))
        for name, limit, least in bounds:
            if limit is not None and limit < least:
                yield Fault(f"no tree can meet {limit}; this problem needs at least {least}", name)

    def require_memory(self, generation_bytes: float) -> None:
        """Parents and children are held together, with room to grow."""
        if (needed := 3 * generation_bytes / 1e9) > self.max_memory:
            cause = (
                f"the trees need about {needed:.3g} GB, more than the {self.max_memory:g} allowed; "
                "lower pop_size, max_nodes or max_depth, or raise this"
            )
            raise InputError(Fault(cause, "max_memory"))


def unknown_trees(name: str, numbers: Iterable[int], language: Language) -> Iterator[Fault]:
    for number in numbers:
        if number >= len(language.trees):
            cause = f"this problem has {len(language.trees)} tree(s), counted from 0"
            yield Fault(cause, f"{name}[{number}]")


def _least(*limits: int | None) -> int:
    return min(limit for limit in limits if limit is not None)
