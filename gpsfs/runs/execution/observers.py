"""Observers, which are shown each generation of a search but can't change its course."""

from pathlib import Path

from gpsfs.engine.generation import Generation
from gpsfs.engine.methods import HookOutcome
from gpsfs.gp.objectives import Objective
from gpsfs.runs.execution.control import Progress, ProgressListener


class GenerationObserver:
    """The events of `Session.search`. This base class ignores them all."""

    def generation_reached(self, generation: Generation, hook: HookOutcome | None) -> None:
        """Called for each generation in turn, starting with the one that the search was given.

        `hook` is what the user's hook has said of it, if the run has one.
        """

    def search_continues(self, generation: Generation, seconds: float) -> None:
        """Called next, unless the run stops here. It has taken so many `seconds` until now."""

    def search_failed(self, generation: Generation, seconds: float, error: Exception) -> None:
        """Called if the next generation can't be made or shown. The error is then raised."""


class ProgressSender(GenerationObserver):
    """Tells the user's display how far the run in `folder` has come."""

    def __init__(
        self,
        listener: ProgressListener,
        folder: Path | None,
        max_generations: int,
        objective: Objective,
    ) -> None:
        self._objective = objective
        self._listener = listener
        self._folder = folder
        self._max_generations = max_generations

    def generation_reached(self, generation: Generation, hook: HookOutcome | None) -> None:
        whole = generation.statistics.now[0]  # the whole population; its subpopulations follow
        best = generation.archive.best
        progress = Progress(
            folder=self._folder,
            generation=generation.number,
            max_generations=self._max_generations,
            evaluations=generation.statistics.total_evaluations,
            best=self._objective.in_own_terms(best.standardized),
            hits=best.hits,
            mean_nodes=float(whole["total_nodes"] / whole["count"]),
            structures=int(whole["structures"]),
        )
        self._listener.progress(progress)
