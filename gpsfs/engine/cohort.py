"""Individuals with their scores and structure labels, one subpopulation after another."""

from typing import NamedTuple

import numpy as np

from gpsfs.gp.population import Population
from gpsfs.gp.problem import Scores
from gpsfs.jit.policy import Array


class Cohort(NamedTuple):
    population: Population
    scores: Scores
    labels: Array

    def with_replaced(self, slots: Array, others: "Cohort", chosen: Array) -> "Cohort":
        """A copy in which the chosen ones of some other, packed individuals take the slots."""
        picks = np.arange(len(self.labels))
        population = Population.joined([self.population.extract(picks), others.population])
        picks[slots] = len(picks) + chosen
        columns = zip((*self.scores, self.labels), (*others.scores, others.labels), strict=True)
        *scores, labels = (np.concatenate(pair)[picks] for pair in columns)
        return Cohort(population.extract(picks), Scores(*scores), labels)
