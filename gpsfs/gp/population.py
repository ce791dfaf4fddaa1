"""A population as flat arrays.

A tree is the list of its nodes' opcodes in prefix order, and the list of its constants' values in
the same order. If `+`, `*`, `x` and a constant have the opcodes 0, 1, 2 and 3:

    (+ (* 0.5 x) 7.0)    opcodes [0, 1, 3, 2, 3]    constants [0.5, 7.0]

All the trees of a population lie in one pair of such arrays, its `Genes`, and a *span* for each
tree says where. Nothing that can be derived is stored with the nodes, so that whole populations
stay in the processor's cache. `node_facts.py` derives more for the trees that need it.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gpsfs.gp.padding import CACHE_LINE_BYTES
from gpsfs.jit.memory import copy_range, prefetch
from gpsfs.jit.policy import Array, inlined, kernel

MAX_NODES = 1_000_000
MAX_DEPTH = 50_000  # a node's depth is stored in 16 bits

_OPCODE_BYTES = 2
_CONSTANT_BYTES = 8
_OPCODES_PER_LINE = CACHE_LINE_BYTES // _OPCODE_BYTES
_CONSTANTS_PER_LINE = CACHE_LINE_BYTES // _CONSTANT_BYTES

# Where one tree lies in the genes, and how large it is.
SPAN = np.dtype(
    [
        ("start", "i8"),  # the index of its first opcode
        ("first_constant", "i8"),  # the index of its first constant
        ("size", "i4"),  # its number of nodes
        ("constants", "i4"),  # its number of constants
        ("depth", "i8"),  # 0 for a single node
    ]
)


class Genes(NamedTuple):
    """The nodes of a subtree, a tree or many trees, in prefix order."""

    opcodes: Array  # [node]: the position of its primitive in the language
    constants: Array  # the values of the nodes that are constants, in the order of those nodes

    @classmethod
    def empty(cls, nodes: int, constants: int) -> "Genes":
        """Uninitialised room for so many nodes and constants."""
        return cls(np.empty(nodes, np.uint16), np.empty(constants))


class Population(NamedTuple):
    """Individuals, each with the same number of trees.

    Individuals may share genes, and parts of the genes may be unused. A population in which the
    trees follow one another in order, without gaps, is called *packed*.
    """

    genes: Genes
    spans: Array  # [individual, tree]: SPAN records

    @classmethod
    def packed(cls, genes: Genes, spans: Array) -> "Population":
        """A population of trees that follow one another. Fills in where each span starts."""
        spans["start"] = _sums_before(spans["size"])
        spans["first_constant"] = _sums_before(spans["constants"])
        return cls(genes, spans)

    @classmethod
    def joined(cls, parts: Sequence["Population"]) -> "Population":
        """The individuals of several packed populations, one population after another."""
        opcodes = np.concatenate([part.genes.opcodes for part in parts])
        constants = np.concatenate([part.genes.constants for part in parts])
        spans = np.concatenate([part.spans for part in parts])
        return cls.packed(Genes(opcodes, constants), spans)

    def gene_bytes(self) -> int:
        """The memory that the genes would take if they were packed."""
        nodes = self.spans["size"].sum()
        constants = self.spans["constants"].sum()
        return int(_OPCODE_BYTES * nodes + _CONSTANT_BYTES * constants)

    def largest_size(self) -> int:
        """The number of nodes in the largest individual."""
        return _largest_size(self.spans)

    def sizes(self) -> Array:
        """Each individual's number of nodes, over all its trees."""
        return np.asarray(self.spans["size"].sum(axis=1))

    def constant_counts(self) -> Array:
        """Each individual's number of constants, over all its trees."""
        return np.asarray(self.spans["constants"].sum(axis=1))

    def first_constants(self) -> Array:
        """Where each individual's constants start in the genes of a packed population."""
        return self.spans["first_constant"][:, 0]

    def depths(self) -> Array:
        """The depth of each individual's deepest tree."""
        return np.asarray(self.spans["depth"].max(axis=1))

    def tree(self, individual: int, tree: int) -> Genes:
        """One tree of one individual, as a view of the population's genes."""
        return genes_of(self.genes, self.spans[individual, tree])

    def extract(self, individuals: Array) -> "Population":
        """A packed copy of the listed individuals, in the order of the list."""
        spans = self.spans.take(individuals, axis=0)
        genes = Genes.empty(spans["size"].sum(), spans["constants"].sum())
        _pack_trees(self.genes, spans.ravel(), genes)
        return Population(genes, spans)

    def with_replaced(self, slots: Array, replacements: "Population") -> "Population":
        """A packed copy in which `slots` hold the `replacements`, in order. Both must be packed."""
        rows = rows_after_replacing(len(self.spans), slots)
        return Population.joined([self, replacements]).extract(rows)

    def copy(self) -> "Population":
        """A packed copy of all the individuals."""
        return self.extract(np.arange(len(self.spans)))


def rows_after_replacing(size: int, slots: Array) -> Array:
    """Which rows to take from `size` individuals followed by the replacements for `slots`."""
    rows = np.arange(size)
    rows[slots] = size + np.arange(len(slots))
    return rows


def _sums_before(counts: Array) -> Array:
    """For each entry, the sum of all the entries before it, row after row."""
    return np.asarray(counts.cumsum().reshape(counts.shape) - counts)


@inlined
def genes_of(genes: Genes, span: Any) -> Genes:
    """The tree that a span points to, as a view of a population's genes."""
    start = span["start"]
    first_constant = span["first_constant"]
    return Genes(
        genes.opcodes[start : start + span["size"]],
        genes.constants[first_constant : first_constant + span["constants"]],
    )


@inlined
def total_size(spans: Array) -> int:
    """The number of nodes in one individual, from the spans of its trees."""
    size = 0
    for span in spans:
        size += span.size
    return size


@inlined
def fetch_ahead(population: Population, individual: int) -> None:
    """Start loading an individual that is needed soon, perhaps from another core's cache."""
    for span in population.spans[individual]:
        for index in range(span.start, span.start + span.size, _OPCODES_PER_LINE):
            prefetch(population.genes.opcodes, index)

        constants_end = span.first_constant + span.constants
        for index in range(span.first_constant, constants_end, _CONSTANTS_PER_LINE):
            prefetch(population.genes.constants, index)


@inlined
def put_genes(target: Genes, start: int, first_constant: int, source: Genes) -> tuple[int, int]:
    """Copy all of `source` to these two indices of `target`, and return the two after the copy."""
    copy_range(target.opcodes, start, source.opcodes, 0, len(source.opcodes))
    copy_range(target.constants, first_constant, source.constants, 0, len(source.constants))
    return start + len(source.opcodes), first_constant + len(source.constants)


@kernel
def _largest_size(spans: Array) -> int:
    """The number of nodes in the largest individual, from spans by [individual, tree]."""
    largest = 0
    for individual_spans in spans:
        largest = max(largest, total_size(individual_spans))
    return largest


@kernel
def _pack_trees(source: Genes, spans: Array, target: Genes) -> None:
    """Copy the trees of a flat list of spans into `target`, and point the spans at the copies."""
    start = 0
    first_constant = 0
    for span in spans:
        tree = genes_of(source, span)
        span.start = start
        span.first_constant = first_constant
        start, first_constant = put_genes(target, start, first_constant, tree)
