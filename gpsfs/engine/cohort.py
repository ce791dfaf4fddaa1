"""Individuals with their scores and structure labels."""

from typing import NamedTuple

import numpy as np

from gpsfs.gp.population import Population
from gpsfs.gp.problem import Scores
from gpsfs.jit.policy import Array


class Cohort(NamedTuple):
    """Columns with a row for each individual. The number of a row is the individual's slot.

    In a whole generation, the subpopulations follow one another, and are all of one size.
    """

    population: Population
    scores: Scores
    labels: Array  # individuals have the same structure when they have the same label

    def take(self, slots: Array) -> "Cohort":
        """A packed copy of the individuals in some slots, which may repeat."""
        return Cohort(self.population.extract(slots), self.scores.take(slots), self.labels[slots])

    def with_replaced(self, slots: Array, replacements: "Cohort") -> "Cohort":
        """A copy in which `slots` hold the `replacements`, in order. Those must be packed."""
        size = len(self.labels)
        rows = np.arange(size)
        packed = self.take(rows)
        both = _joined(packed, replacements)
        rows[slots] = size + np.arange(len(slots))
        return both.take(rows)


def _joined(first: Cohort, second: Cohort) -> Cohort:
    """The individuals of two packed cohorts, one after the other."""
    score_columns = [np.concatenate(pair) for pair in zip(first.scores, second.scores, strict=True)]
    return Cohort(
        Population.joined([first.population, second.population]),
        Scores(*score_columns),
        np.concatenate([first.labels, second.labels]),
    )


def first_occurrences(values: Array) -> Array:
    """The places, in their order, at which a value stands for the first time."""
    _, places = np.unique(values, return_index=True)
    return np.sort(places)
