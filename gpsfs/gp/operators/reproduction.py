"""Reproduction, which passes a parent on unchanged."""

from gpsfs.gp.language import Language
from gpsfs.gp.operators.base import Operator, OperatorKernel
from gpsfs.gp.operators.children import copy_parent
from gpsfs.gp.operators.context import BreedingBuffers, BreedingContext, BreedingJobs
from gpsfs.jit.policy import kernel


class Reproduction(Operator):
    """The child is a copy of its parent."""

    name = "reproduction"

    def prepare(self, language: Language) -> OperatorKernel:
        return _copy_all


@kernel
def _copy_all(context: BreedingContext, buffers: BreedingBuffers, jobs: BreedingJobs) -> None:
    """Fill the slot of each job with a copy of its parent."""
    for job, slot in enumerate(jobs.slots):
        copy_parent(context, buffers, slot, jobs.parents[job, 0])
