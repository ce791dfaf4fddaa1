"""Reproduction."""

from gpsfs.gp.language import Language
from gpsfs.gp.operators.base import Breed, Jobs, Operator
from gpsfs.gp.operators.nursery import Bench, Nursery, copy_parent
from gpsfs.jit.policy import kernel


class Reproduction(Operator):
    """The child is a copy of its parent."""

    name = "reproduction"

    def prepare(self, language: Language) -> Breed:
        return _reproduce


@kernel
def _reproduce(nursery: Nursery, bench: Bench, jobs: Jobs) -> None:
    for job, slot in enumerate(jobs.slots):
        copy_parent(nursery, bench, slot, jobs.parents[job, 0])
