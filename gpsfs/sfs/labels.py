"""Labels: individuals have the same structure when they have the same label.

In the paper on SFS (Hu et al., GECCO 2002), labels follow lineage: a child whose structure was
operated on gets a new one. Canonical labels are a hash of the structure, so one that is found twice
has one label.

`lineage_labels` and `canonical_labels` are the two choices of `LabelRule`, in
`engine/stages/scoring.py`. A rule is given both the trees and the inherited labels, and each of
these two needs only one of them.
"""

import numpy as np

from gpsfs.gp.operators.lineage import Change, Lineage
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Problem
from gpsfs.jit.policy import Array


def fresh_labels(generation: int, individuals: int) -> Array:
    """A label for each slot that no other generation uses."""
    return np.arange(generation * individuals, (generation + 1) * individuals)


def newcomer_labels(generation: int, individuals: int) -> Array:
    """A label for each slot, for those that migration makes: composites, and random ones.

    They are negative, so that they can't collide with any of `fresh_labels`.
    """
    return -1 - fresh_labels(generation, individuals)


def inherit_labels(parent_labels: Array, lineage: Lineage, generation: int) -> Array:
    """Each child's label by lineage: its parent's, or a fresh one if its structure was changed."""
    is_new = lineage.changes == Change.STRUCTURE.value
    fresh = fresh_labels(generation, len(parent_labels))
    return np.where(is_new, fresh, parent_labels[lineage.parents])


def lineage_labels(population: Population, inherited: Array) -> Array:
    """The paper's rule: the labels are those that the individuals have inherited."""
    return inherited


def canonical_labels(problem: Problem, population: Population, inherited: Array) -> Array:
    """The other rule: each label is the problem's hash of the individual's structure."""
    return np.asarray(problem.structures(population)).astype(np.int64)
