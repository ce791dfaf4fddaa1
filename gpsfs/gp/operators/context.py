"""What an operator's kernel is given: the context, its thread's buffers, and its jobs."""

from typing import NamedTuple

import numpy as np

from gpsfs.gp.growth import GrowthBuffers
from gpsfs.gp.language import Grammar
from gpsfs.gp.limits import Limits
from gpsfs.gp.operators.lineage import Lineage
from gpsfs.gp.operators.parent_cache import ParentCache
from gpsfs.gp.padding import padded_zeros
from gpsfs.gp.population import Population
from gpsfs.gp.randomness import Stream, new_generator
from gpsfs.jit.policy import Array

# Where a thread writes in the children's genes, and where its part of them ends. Past the end it
# writes nothing but still advances, which tells the breeder how much room was needed.
_CURSOR = np.dtype(
    [
        ("next_opcode", "i8"),
        ("next_constant", "i8"),
        ("opcodes_end", "i8"),
        ("constants_end", "i8"),
    ]
)


class BreedingContext(NamedTuple):
    """What all threads share while they breed one generation."""

    grammar: Grammar
    limits: Limits
    parents: Population  # the whole of the last generation, which is only read
    children: Population  # is filled by the operators
    lineage: Lineage  # is filled along with the children
    focus: Array  # [slot]: the `Focus` that is asked of the operation that starts there
    subpop_size: int
    stream: Stream


class BreedingBuffers(NamedTuple):
    """One thread's working memory."""

    cursor: Array  # a single _CURSOR record
    rng: Array  # a generator of `randomness.py`
    variable_counts: Array  # [tree]: of the parent in which a variable is being chosen
    parent_cache: ParentCache
    growth: GrowthBuffers  # where an operator builds a new subtree

    @classmethod
    def empty(cls, grammar: Grammar, limits: Limits, individuals: int) -> "BreedingBuffers":
        """Room for breeding from a population of so many individuals."""
        trees = len(limits.tree_nodes)
        return cls(
            cursor=padded_zeros(1, _CURSOR),
            rng=new_generator(),
            variable_counts=padded_zeros(trees, np.float64),
            parent_cache=ParentCache.empty(individuals, trees, limits.nodes),
            growth=GrowthBuffers.empty(limits.nodes, grammar),
        )

    def reset(self, opcode_bounds: tuple[int, int], constant_bounds: tuple[int, int]) -> None:
        """Get ready for new parents, and to write between these bounds of the children's genes."""
        cursor = self.cursor[0]
        cursor["next_opcode"], cursor["opcodes_end"] = opcode_bounds
        cursor["next_constant"], cursor["constants_end"] = constant_bounds
        self.parent_cache.clear()

    def ran_out_of_room(self) -> bool:
        """Whether some children were not written, because the thread's part of the genes ended."""
        cursor = self.cursor[0]
        lacked_opcodes = cursor["next_opcode"] > cursor["opcodes_end"]
        lacked_constants = cursor["next_constant"] > cursor["constants_end"]
        return bool(lacked_opcodes or lacked_constants)


class BreedingJobs(NamedTuple):
    """The operations that one operator is to carry out. Each is a job."""

    slots: Array  # [job]: the slot of its first child; any others go in the slots after it
    parents: Array  # [job, parent]: individuals of `BreedingContext.parents`
