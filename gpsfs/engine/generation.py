"""What the loop passes from one generation to the next. A checkpoint saves exactly this."""

import sys
from typing import NamedTuple

import numpy as np

from gpsfs.engine.archive import Archive
from gpsfs.engine.cohort import Cohort
from gpsfs.engine.statistics import Statistics
from gpsfs.engine.tuning.fit_counts import FIT_COUNT
from gpsfs.gp.population import SPAN, Genes, Population
from gpsfs.gp.problem import Scores
from gpsfs.jit.policy import Array
from gpsfs.sfs.table import STRUCTURE, Census

_IMPROVEMENT_RATIO = 0.95  # an error must fall below this share of the last improvement


class Improvement(NamedTuple):
    """The last time that the error fell by a twentieth. A restart is decided on this."""

    error: float = sys.float_info.max  # not infinity, since checkpoints keep it as JSON
    generation: int = 0

    def updated(self, error: float, generation: int) -> "Improvement":
        """The last improvement after a generation whose least error is `error`."""
        if error < _IMPROVEMENT_RATIO * self.error:
            return Improvement(error, generation)
        return self


class StructureHistory(NamedTuple):
    """What children inherit of the search's knowledge of structures."""

    table: Array  # SFS's table, with rows of `STRUCTURE`
    fit_counts: Array  # how often tuning has fitted each structure, with rows of `FIT_COUNT`

    @classmethod
    def empty(cls) -> "StructureHistory":
        """The history of a search that has seen no structure yet."""
        return cls(np.empty(0, STRUCTURE), np.empty(0, FIT_COUNT))


class Generation(NamedTuple):
    """All that the next generation depends on, besides the settings and the problem."""

    number: int
    cohort: Cohort
    census: Census  # of the cohort's structures
    fit_counts: Array  # as in `StructureHistory`
    statistics: Statistics
    archive: Archive
    last_improvement: Improvement

    @classmethod
    def before_first(cls, subpops: int) -> "Generation":
        """What generation 0 follows: it has no individuals, and its records are empty."""
        no_slots = np.empty(0, np.int64)
        nobody = Population(Genes.empty(0, 0), np.empty((0, 0), SPAN))
        history = StructureHistory.empty()
        return cls(
            number=-1,
            cohort=Cohort(nobody, Scores.empty(0), labels=no_slots),
            census=Census(history.table, rows=no_slots),
            fit_counts=history.fit_counts,
            statistics=Statistics.empty(subpops),
            archive=Archive(champions=[], front={}, solved_at=None),
            last_improvement=Improvement(),
        )

    def before_restart(self) -> "Generation":
        """This generation with its last improvement forgotten, so that a restart is given time."""
        return self._replace(last_improvement=Improvement(generation=self.number))
