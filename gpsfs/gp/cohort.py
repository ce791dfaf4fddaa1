"""Individuals with their scores, structure labels and pedigrees."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpsfs.gp.pedigree import PEDIGREE
from gpsfs.gp.population import Population, rows_after_replacing
from gpsfs.gp.problem import Scores
from gpsfs.jit.policy import Array


class Cohort(NamedTuple):
    """Columns with a row for each individual. The number of a row is the individual's slot.

    In a whole generation, the subpopulations follow one another, and are all of one size.
    """

    population: Population
    scores: Scores
    labels: Array  # individuals have the same structure when they have the same label
    pedigree: Array  # `PEDIGREE` records

    @classmethod
    def without_pedigree(cls, population: Population, scores: Scores, labels: Array) -> "Cohort":
        """Individuals that are only being tried, and so have no place in the run's genealogy."""
        return cls(population, scores, labels, np.zeros(len(labels), PEDIGREE))

    @classmethod
    def joined(cls, parts: Sequence["Cohort"]) -> "Cohort":
        """The individuals of several packed cohorts, one cohort after another."""
        score_columns = zip(*(part.scores for part in parts), strict=True)
        return cls(
            Population.joined([part.population for part in parts]),
            Scores(*(np.concatenate(columns) for columns in score_columns)),
            np.concatenate([part.labels for part in parts]),
            np.concatenate([part.pedigree for part in parts], dtype=PEDIGREE),
        )

    def take(self, slots: Array) -> "Cohort":
        """A packed copy of the individuals in some slots, which may repeat."""
        return self.sharing_genes(slots)._replace(population=self.population.extract(slots))

    def sharing_genes(self, slots: Array) -> "Cohort":
        """A copy of the columns for some slots. The genes stay where they are, which is faster."""
        population = Population(self.population.genes, self.population.spans.take(slots, axis=0))
        scores = self.scores.take(slots)
        return Cohort(population, scores, self.labels[slots], self.pedigree.take(slots))

    def packed(self) -> "Cohort":
        """A packed copy of all the individuals."""
        return self._replace(population=self.population.copy())

    def with_replaced(self, slots: Array, replacements: "Cohort") -> "Cohort":
        """A copy in which `slots` hold the `replacements`, in order. Those must be packed."""
        rows = rows_after_replacing(len(self.labels), slots)
        return Cohort.joined([self.packed(), replacements]).take(rows)


def first_occurrences(values: Array) -> Array:
    """The places, in their order, at which a value stands for the first time."""
    _, places = np.unique(values, return_index=True)
    return np.sort(places)


def ranks_among_equals(values: Array, fitness: Array) -> Array:
    """For each individual, how many with the same value come before it in order of fitness."""
    order = np.lexsort((fitness, values))
    sorted_values = values[order]
    first_with_own_value = sorted_values.searchsorted(sorted_values)
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order)) - first_with_own_value
    return ranks
