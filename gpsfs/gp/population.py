"""A population as flat arrays: opcodes in prefix order, constants in the same order, and spans.

Nothing that can be derived is stored with the nodes, so that whole populations stay in the
processor's cache. `anatomy.py` derives subtree sizes and depths for the trees that need them.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gpsfs.jit.memory import copy_range, prefetch
from gpsfs.jit.policy import Array, inlined, kernel

MAX_NODES = 1_000_000
MAX_DEPTH = 50_000

SPAN = np.dtype(
    [
        ("start", "i8"),
        ("first_constant", "i8"),
        ("size", "i4"),
        ("constants", "i4"),
        ("depth", "i8"),
    ]
)


class Genes(NamedTuple):
    """One tree, or room for many."""

    opcodes: Array
    constants: Array

    @classmethod
    def empty(cls, nodes: int, constants: int) -> "Genes":
        return cls(np.empty(nodes, np.uint16), np.empty(constants))


class Population(NamedTuple):
    """Individuals may share genes, and the arrays may have unused stretches."""

    genes: Genes
    spans: Array  # [individual, tree]

    @classmethod
    def packed(cls, genes: Genes, spans: Array) -> "Population":
        """From trees that follow one another without gaps; fills in where each starts."""
        for start, count in (("start", "size"), ("first_constant", "constants")):
            spans[start] = spans[count].cumsum().reshape(spans.shape) - spans[count]
        return cls(genes, spans)

    @classmethod
    def joined(cls, parts: Sequence["Population"]) -> "Population":
        """Packed populations, one after another."""
        genes = Genes(*map(np.concatenate, zip(*(part.genes for part in parts), strict=True)))
        return cls.packed(genes, np.concatenate([part.spans for part in parts]))

    def gene_bytes(self) -> int:
        return int(2 * self.spans["size"].sum() + 8 * self.spans["constants"].sum())

    def largest(self) -> int:
        """The size of the largest individual."""
        return _largest(self.spans)

    def sizes(self) -> Array:
        return np.asarray(self.spans["size"].sum(axis=1))

    def depths(self) -> Array:
        return np.asarray(self.spans["depth"].max(axis=1))

    def tree(self, individual: int, tree: int) -> Genes:
        return genes_of(self.genes, self.spans[individual, tree])

    def extract(self, individuals: Array) -> "Population":
        """A packed copy of some individuals."""
        spans = self.spans.take(individuals, axis=0)
        genes = Genes.empty(spans["size"].sum(), spans["constants"].sum())
        _gather(self.genes, spans.ravel(), genes)
        return Population(genes, spans)


@inlined
def genes_of(genes: Genes, span: Any) -> Genes:
    start, first = span["start"], span["first_constant"]
    return Genes(
        genes.opcodes[start : start + span["size"]],
        genes.constants[first : first + span["constants"]],
    )


@inlined
def fetch_ahead(population: Population, individual: int) -> None:
    """Start loading an individual that is needed soon, perhaps from another core's cache."""
    for span in population.spans[individual]:
        for index in range(span.start, span.start + span.size, 32):
            prefetch(population.genes.opcodes, index)
        for index in range(span.first_constant, span.first_constant + span.constants, 8):
            prefetch(population.genes.constants, index)


@inlined
def put_genes(target: Genes, start: int, first_constant: int, source: Genes) -> tuple[int, int]:
    """Copy all of `source`, and return where it ends in both arrays."""
    copy_range(target.opcodes, start, source.opcodes, 0, len(source.opcodes))
    copy_range(target.constants, first_constant, source.constants, 0, len(source.constants))
    return start + len(source.opcodes), first_constant + len(source.constants)


@kernel
def _largest(spans: Array) -> int:
    largest = 0
    for individual in spans:
        size = 0
        for span in individual:
            size += span.size
        largest = max(largest, size)
    return largest


@kernel
def _gather(source: Genes, spans: Array, target: Genes) -> None:
    start = first_constant = 0
    for span in spans:
        tree = genes_of(source, span)
        span.start, span.first_constant = start, first_constant
        start, first_constant = put_genes(target, start, first_constant, tree)
