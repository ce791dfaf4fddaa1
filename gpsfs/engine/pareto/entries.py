"""A run's front in several objectives, whichever part of the archive holds it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpsfs.engine.archive import Archive, Champion
from gpsfs.engine.pareto.hypervolume import hypervolume
from gpsfs.engine.pareto.objectives import ObjectiveSettings, objective_values
from gpsfs.gp.objectives import Objective
from gpsfs.gp.problem import Problem
from gpsfs.jit.policy import Array


class ParetoEntry(NamedTuple):
    """One individual of the front."""

    size: int
    champion: Champion
    values: list[float]  # of the objectives, in their own terms


class RunFront:
    """Reads the front of a run with these settings from its archives."""

    def __init__(self, settings: ObjectiveSettings, problem: Problem) -> None:
        self.objectives = settings.front_objectives(problem)
        self.has_several_objectives = len(self.objectives) > 1
        self.reference_point = settings.reference_values(problem)
        self._problem = problem
        # The front seldom changes late in a run, so the last hypervolume is kept.
        self._last_values = np.empty((0, len(self.objectives)))
        self._last_hypervolume = 0.0

    def entries(self, archive: Archive) -> list[ParetoEntry]:
        """A Pareto front by its fitness, the best first; a front by size, the smallest first."""
        front = archive.pareto_front
        if front is None:
            sizes = list(archive.front)
            champions = list(archive.front.values())
        else:
            sizes = self._problem.sizes(front.population).tolist()
            champions = [Champion.from_front(front, slot) for slot in range(len(sizes))]
        values = _with_other_signs(self.objectives, self._values(archive)).tolist()
        return [ParetoEntry(*entry) for entry in zip(sizes, champions, values, strict=True)]

    def hypervolume(self, archive: Archive) -> float:
        """That of the front of a run that `has_several_objectives`."""
        values = self._values(archive)
        if not np.array_equal(values, self._last_values):
            reference = None
            if self.reference_point is not None:
                reference = _with_other_signs(self.objectives, np.array(self.reference_point))
            self._last_values = values
            self._last_hypervolume = hypervolume(values, reference)
        return self._last_hypervolume

    def _values(self, archive: Archive) -> Array:
        """The standardized values, as [entry, objective]."""
        if archive.pareto_front is not None:
            return objective_values(self.objectives, self._problem, archive.pareto_front)
        values = np.full((len(archive.front), len(self.objectives)), np.inf)
        for row, (size, champion) in enumerate(archive.front.items()):
            values[row, 0] = champion.standardized
            values[row, 1:] = size
        return values


def _with_other_signs(objectives: Sequence[Objective], values: Array) -> Array:
    """Standardized values in their own terms, or the reverse. The last axis is by objective."""
    columns = [each.in_own_terms(values[..., column]) for column, each in enumerate(objectives)]
    return np.stack(columns, axis=-1)
