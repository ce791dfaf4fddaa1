"""Observers, which are shown each generation of a search but can't change its course."""

from pathlib import Path

from gpsfs.engine.generation import Generation
from gpsfs.runs.execution.control import Progress, ProgressListener


class GenerationObserver:
    """The events of `Session.search`. This base class ignores them all."""

    def generation_reached(self, generation: Generation) -> None:
        """Called for each generation in turn, starting with the one that the search was given."""

    def search_continues(self, generation: Generation, seconds: float) -> None:
        """Called next, unless the run stops here. It has taken so many `seconds` until now."""

    def search_failed(self, generation: Generation, seconds: float, error: Exception) -> None:
        """Called if the generation after this one can't be made. The error is then raised."""


class ProgressSender(GenerationObserver):
    """Tells the user's display how far the run in `folder` has come."""

    def __init__(
        self, listener: ProgressListener, folder: Path | None, max_generations: int
    ) -> None:
        self._listener = listener
        self._folder = folder
        self._max_generations = max_generations

    def generation_reached(self, generation: Generation) -> None:
        whole = generation.statistics.now[0]  # the whole population; its subpopulations follow
        best = generation.archive.best
        progress = Progress(
            folder=self._folder,
            generation=generation.number,
            max_generations=self._max_generations,
            evaluations=generation.statistics.total_evaluations,
            best=best.standardized,
            hits=best.hits,
            mean_nodes=float(whole["total_nodes"] / whole["count"]),
            structures=int(whole["structures"]),
        )
        self._listener.progress(progress)
