"""Who each individual is, and where it came from. This stays with it when it changes its slot."""

from enum import IntEnum

import numpy as np

from gpsfs.gp.operators.lineage import Change, Lineage
from gpsfs.jit.policy import Array

NOBODY = -1  # in place of an id, or of a slot

# Checkpoints hold arrays of this.
PEDIGREE = np.dtype(
    [
        ("id", "i8"),  # no other individual of the run has it
        ("parent", "i8"),  # the id of the one that it is a copy of, but for its change
        ("mate", "i8"),  # the id of the other parent, if that gave it a subtree
        ("born", "i4"),  # the generation for which it was made
        ("origin", "i4"),  # the same of its oldest ancestor, which was made at random
        ("operator", "i2"),  # a `Source`, or a further position in the run's `operator_names`
        ("change", "u1"),  # a `Change`
    ]
)


class Source(IntEnum):
    """What makes individuals, besides the operators under `breed`. Those are numbered next."""

    UNKNOWN = 0  # the checkpoint is of a format that had no pedigrees
    RANDOM = 1
    ELITISM = 2
    MIGRATION = 3  # put together from the trees of several donors
    TUNING = 4  # the best that a search of CMA-ES has found


def fresh_ids(generation: int, individuals: int) -> Array:
    """An id for each slot of a generation. As many again are left free, for `migrant_ids`."""
    first = 2 * generation * individuals
    return np.arange(first, first + individuals)


def migrant_ids(generation: int, individuals: int) -> Array:
    """An id for each slot, for those that migration makes just before a generation is bred."""
    return fresh_ids(generation, individuals) - individuals


def without_parents(ids: Array, generation: int, source: Source) -> Array:
    """The pedigrees of individuals that descend from no one."""
    pedigree = np.empty(len(ids), PEDIGREE)
    pedigree["id"] = ids
    pedigree["parent"] = NOBODY
    pedigree["mate"] = NOBODY
    pedigree["born"] = generation
    pedigree["origin"] = generation
    pedigree["operator"] = source
    pedigree["change"] = Change.STRUCTURE
    return pedigree


def of_children(
    parents: Array, lineage: Lineage, mates: Array, operators: Array, generation: int
) -> Array:
    """The pedigrees of a generation's children, from those of their `parents`.

    `mates` has the slot of each child's other parent, or NOBODY, and `operators` what made it.
    """
    has_mate = (mates != NOBODY) & (lineage.changes != Change.NONE.value)
    mate_or_parent = np.where(has_mate, mates, lineage.parents)
    ids = parents["id"]
    origins = parents["origin"]

    pedigree = np.empty(len(mates), PEDIGREE)
    pedigree["id"] = fresh_ids(generation, len(mates))
    pedigree["parent"] = ids[lineage.parents]
    pedigree["mate"] = np.where(has_mate, ids[mate_or_parent], NOBODY)
    pedigree["born"] = generation
    pedigree["origin"] = np.minimum(origins[lineage.parents], origins[mate_or_parent])
    pedigree["operator"] = operators
    pedigree["change"] = lineage.changes
    return pedigree
