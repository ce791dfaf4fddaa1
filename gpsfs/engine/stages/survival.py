"""The stage that decides who makes up the next population."""

from gpsfs.engine.cohort import Cohort
from gpsfs.engine.stages.ranking import Ranking


def generational(parents: Ranking, children: Cohort, generation: int) -> Cohort:
    """The children replace their parents. Under `elitism`, some are copies of the best parents."""
    return children
