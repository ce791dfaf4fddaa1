"""The stage that keeps the best of each generation, and notes when the problem is solved."""

from gpsfs.engine.archive import Archive, Front, Moment, updated_champions, updated_front
from gpsfs.engine.cohort import Cohort
from gpsfs.gp.problem import Problem


class Archiver:
    """Keeps the `champions` individuals of least error."""

    def __init__(self, problem: Problem, champions: int, subpop_size: int) -> None:
        self._problem = problem
        self._most_champions = champions
        self._subpop_size = subpop_size

    def update(self, before: Archive, cohort: Cohort, generation: int, evaluations: int) -> Archive:
        """The archive after a generation, at whose end the run has made so many `evaluations`."""
        champions = updated_champions(
            before.champions, self._most_champions, cohort, generation, self._subpop_size
        )
        front = self._front(before.front, cohort, generation)
        archive = Archive(champions, front, before.solved_at)

        best = archive.best
        if archive.solved_at is None and self._problem.solved(best.standardized, best.hits):
            return archive._replace(solved_at=Moment(generation, evaluations))
        return archive

    def _front(self, before: Front, cohort: Cohort, generation: int) -> Front:
        """This archiver keeps no front. `FrontArchiver` overrides it."""
        return before


class FrontArchiver(Archiver):
    """Also keeps the front of error against size."""

    def _front(self, before: Front, cohort: Cohort, generation: int) -> Front:
        return updated_front(before, self._problem, cohort, generation, self._subpop_size)
