"""The stage that keeps the best of each generation, and notes when the problem is solved."""

from collections.abc import Sequence

from gpsfs.engine.archive import Archive, Moment, updated_champions, updated_front
from gpsfs.engine.pareto.front import updated_pareto_front
from gpsfs.engine.settings import SearchSettings
from gpsfs.gp.cohort import Cohort
from gpsfs.gp.objectives import SIZE
from gpsfs.gp.problem import Problem


class Archiver:
    """Keeps the `champions` individuals of least error, and the fronts that the run needs."""

    def __init__(self, settings: SearchSettings, problem: Problem, champions: int) -> None:
        self._problem = problem
        self._most_champions = champions
        self._subpop_size = settings.pop_size
        self._objectives = settings.front_objectives(problem)

        # The Pareto front of the fitness and the size is the front by size.
        others = self._objectives[1:]
        self._keeps_front = others == [SIZE] or settings.asks_for_front() or problem.needs_front
        self._keeps_pareto_front = others not in ([], [SIZE])

    def update(
        self, archive: Archive, cohorts: Sequence[Cohort], generation: int, evaluations: int
    ) -> Archive:
        """The archive after a generation, at whose end the run has made so many `evaluations`."""
        for cohort in cohorts:
            archive = self._with_cohort(archive, cohort, generation)
        best = archive.best
        if archive.solved_at is None and self._problem.solved(best.standardized, best.hits):
            return archive._replace(solved_at=Moment(generation, evaluations))
        return archive

    def _with_cohort(self, before: Archive, cohort: Cohort, generation: int) -> Archive:
        champions = updated_champions(
            before.champions, self._most_champions, cohort, generation, self._subpop_size
        )
        front = before.front
        if self._keeps_front:
            front = updated_front(front, self._problem, cohort, generation, self._subpop_size)
        pareto_front = self.pareto_front(before.pareto_front, cohort)
        return Archive(champions, front, before.solved_at, pareto_front)

    def pareto_front(self, before: Cohort | None, cohort: Cohort) -> Cohort | None:
        """The run's Pareto front with a cohort taken in, or None if it keeps none."""
        if not self._keeps_pareto_front:
            return None
        return updated_pareto_front(before, self._objectives, self._problem, cohort)
