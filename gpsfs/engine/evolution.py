"""The loop, set up for one problem and its settings."""

from collections.abc import Callable
from typing import Self

from gpsfs.engine.generation import Generation
from gpsfs.engine.loop import next_generation, random_generation
from gpsfs.engine.rescoring import rescored, with_case_errors
from gpsfs.engine.settings import SearchSettings
from gpsfs.engine.stages.archiving import Archiver
from gpsfs.engine.stages.choice import choose_stages
from gpsfs.engine.stages.scoring import Scorer
from gpsfs.engine.threads import ThreadTeam
from gpsfs.gp.problem import Evaluator, Problem


class Evolution:
    """Makes a run's generations, each from the one before. When to stop is the caller's business.

        with Evolution(settings, problem) as evolution:
            generation = evolution.first()
            for _ in range(50):
                generation = evolution.after(generation)

    It uses `workers` threads, which changes no result, and keeps the run's `champions` best
    individuals. Each thread gets an evaluator from `make_evaluator`, or else from the problem.
    Leaving the `with` block ends the threads and closes the problem.
    """

    def __init__(
        self,
        settings: SearchSettings,
        problem: Problem,
        workers: int = 1,
        champions: int = 1,
        make_evaluator: Callable[[], Evaluator] | None = None,
    ) -> None:
        self._subpops = settings.multiple.subpops
        self._problem = problem
        self._team = ThreadTeam(workers)
        self._scorer = Scorer(settings, problem, self._team, make_evaluator)
        self._archiver = Archiver(settings, problem, champions)
        self._stages = choose_stages(settings, problem, self._team, self._scorer, self._archiver)

    def first(self) -> Generation:
        """Generation 0, which is random."""
        return random_generation(self._stages, Generation.before_first(self._subpops))

    def after(self, last: Generation) -> Generation:
        """The generation that follows `last`, which may have come from a checkpoint."""
        self._scorer.collect_count()  # drops what a generation that failed has left there
        return next_generation(self._stages, self.with_case_errors(last))

    def with_case_errors(self, saved: Generation) -> Generation:
        """A generation with the errors by case that the run needs, which checkpoints leave out."""
        return with_case_errors(saved, self._scorer)

    def rescored(self, saved: Generation) -> Generation:
        """A checkpoint's generation, with the scores that the problem gives it today."""
        return rescored(saved, self._problem, self._scorer, self._archiver)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._team.close()
        self._problem.close()
