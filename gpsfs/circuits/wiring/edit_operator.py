"""The kernel that breeds children by the edits of `edits.py`."""

import numpy as np

from gpsfs.circuits.wiring.edits import edit_structure, scatter_values
from gpsfs.circuits.wiring.part_list import (
    MOST_LISTED,
    OPCODES_PER_PART,
    PartList,
    tree_depth,
    write_tree,
)
from gpsfs.circuits.wiring.rules import WiringRules
from gpsfs.gp.growth import Subtree
from gpsfs.gp.operators.children import copy_parent, replace_subtree
from gpsfs.gp.operators.context import BreedingBuffers, BreedingContext, BreedingJobs
from gpsfs.gp.operators.lineage import Change
from gpsfs.gp.operators.parents import Point
from gpsfs.gp.operators.points import Focus, begin_operation
from gpsfs.gp.population import Genes, genes_of
from gpsfs.jit.policy import Array, kernel


def edit_all(
    rules: WiringRules, context: BreedingContext, buffers: BreedingBuffers, jobs: BreedingJobs
) -> None:
    """Fill the slot of each job with an edit of its parent."""
    wiring = PartList.empty(rules)
    most_nodes = len(wiring.tuned) + OPCODES_PER_PART * MOST_LISTED + 2
    room = Genes.empty(most_nodes, most_nodes)
    _edit_all(rules, wiring, room, np.ones(1), context, buffers, jobs)


@kernel
def _edit_all(
    rules: WiringRules,
    wiring: PartList,
    room: Genes,
    tree_weights: Array,
    context: BreedingContext,
    buffers: BreedingBuffers,
    jobs: BreedingJobs,
) -> None:
    """Where SFS asks for a change of values, or no structure may change, the values are moved."""
    for job, slot in enumerate(jobs.slots):
        parent = jobs.parents[job, 0]
        focus = begin_operation(context, buffers, slot, jobs.parents[job], tree_weights)
        tree = genes_of(context.parents.genes, context.parents.spans[parent, 0])
        is_new = focus != Focus.PARAMETER and edit_structure(rules, tree, wiring, buffers.rng)
        if not is_new:
            scatter_values(rules, tree, wiring, buffers.rng)

        child = Subtree(write_tree(rules, wiring, room), tree_depth(wiring), False)
        if not replace_subtree(context, buffers, slot, Point(parent, 0, 0), child):
            copy_parent(context, buffers, slot, parent)
        elif not is_new:
            context.lineage.changes[slot] = Change.PARAMETERS
