"""The stage that decides who makes up the next population."""

from gpsfs.engine.cohort import Cohort


def generational(parents: Cohort, children: Cohort) -> Cohort:
    """The children replace their parents. Under `elitism`, some are copies of the best parents."""
    return children
