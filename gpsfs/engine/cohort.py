"""Individuals with their scores and structure labels, one subpopulation after another."""

from typing import NamedTuple

from gpsfs.gp.population import Population
from gpsfs.gp.problem import Scores
from gpsfs.jit.policy import Array


class Cohort(NamedTuple):
    population: Population
    scores: Scores
    labels: Array
