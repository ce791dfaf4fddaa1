"""The stage that decides who makes up the next population.

A rule takes the arguments that `Stages.survive` gives it, whether it needs them all or not.
"""

from gpsfs.engine.cohort import Cohort
from gpsfs.engine.stages.ranking import Ranking


def generational(parents: Ranking, children: Cohort, generation: int) -> Cohort:
    """The children replace their parents. Under `elitism`, some are copies of the best parents."""
    return children
