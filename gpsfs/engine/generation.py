"""What the loop passes from one generation to the next. A checkpoint saves this."""

import sys
from typing import NamedTuple, TypeAlias

import numpy as np

from gpsfs.engine.archive import Archive
from gpsfs.engine.statistics import Statistics
from gpsfs.gp.cohort import Cohort
from gpsfs.gp.objectives import improved
from gpsfs.gp.population import SPAN, Genes, Population
from gpsfs.gp.problem import Scores
from gpsfs.jit.policy import Array
from gpsfs.sfs.table import STRUCTURE, Census

_MILESTONE_RATIO = 0.95
EMPTY_MEMORY = "{}"


class Milestone(NamedTuple):
    """The last time that the error fell by a twentieth. A restart is decided on this."""

    error: float = sys.float_info.max  # not infinity, since checkpoints keep it as JSON
    generation: int = 0

    def updated(self, error: float, generation: int) -> "Milestone":
        """The last milestone after a generation whose least error is `error`."""
        if error < improved(self.error, _MILESTONE_RATIO):
            return Milestone(error, generation)
        return self


# What the `improve` stage remembers from one generation to the next. Only that stage reads the
# arrays, and checkpoints save them under these names. It is empty at the start, and at a restart.
ImproverState: TypeAlias = dict[str, Array]


class History(NamedTuple):
    """What children inherit of the search's knowledge of structures."""

    table: Array  # SFS's table, with rows of `STRUCTURE`
    improver_state: ImproverState

    @classmethod
    def empty(cls) -> "History":
        """The history of a search that has seen no structure yet."""
        return cls(table=np.empty(0, STRUCTURE), improver_state={})


class Generation(NamedTuple):
    """All that the next generation depends on, besides the settings and the problem."""

    number: int
    cohort: Cohort
    census: Census  # of the cohort's structures
    improver_state: ImproverState
    statistics: Statistics
    archive: Archive
    milestone: Milestone
    # Whole populations that hold all who were made for it, whether they survived or not. The next
    # generation does not depend on these, and checkpoints leave them out.
    candidates: tuple[Cohort, ...] = ()
    plugin_memory: str = EMPTY_MEMORY  # as JSON; the loop leaves this to its caller

    @classmethod
    def before_first(cls, subpops: int) -> "Generation":
        """What generation 0 follows: it has no individuals, and its records are empty."""
        no_slots = np.empty(0, np.int64)
        nobody = Population(Genes.empty(0, 0), np.empty((0, 0), SPAN))
        history = History.empty()
        return cls(
            number=-1,
            cohort=Cohort.without_pedigree(nobody, Scores.empty(0), labels=no_slots),
            census=Census(history.table, rows=no_slots),
            improver_state=history.improver_state,
            statistics=Statistics.empty(subpops),
            archive=Archive(champions=[], front={}, solved_at=None),
            milestone=Milestone(),
        )

    def before_restart(self) -> "Generation":
        """This generation with its milestone reset, so that a restart is given time."""
        return self._replace(milestone=Milestone(generation=self.number))
