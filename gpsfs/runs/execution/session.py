"""The search of one run, from a given generation to its stop. It needs no folder.

Whatever is done with the generations, such as recording them, is an observer's business.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from gpsfs.config.errors import InputError
from gpsfs.engine.evolution import Evolution
from gpsfs.engine.generation import Generation
from gpsfs.engine.methods import HookOutcome
from gpsfs.gp.problem import Problem
from gpsfs.gp.randomness import Purpose, Stream
from gpsfs.gp.views.group import Group
from gpsfs.jit.policy import CompileTimer, cache_root
from gpsfs.plugins.memory import PluginMemory
from gpsfs.runs.configuration.config import RunConfig
from gpsfs.runs.execution.control import EvaluationInterrupted, RunContext
from gpsfs.runs.execution.evaluators import open_evaluators
from gpsfs.runs.execution.observers import GenerationObserver, ProgressSender
from gpsfs.runs.execution.stopping import stop_reason
from gpsfs.runs.storage.result import StopReason


class Ending(NamedTuple):
    """Where, when and why a search stopped."""

    generation: Generation
    seconds: float
    reason: StopReason


class Session:
    """A run's problem and its evolution, set up in this process by `open_session`."""

    def __init__(
        self,
        config: RunConfig,
        problem: Problem,
        evolution: Evolution,
        context: RunContext,
        clock: Callable[[], float],
    ) -> None:
        self.config = config
        self.problem = problem
        self.evolution = evolution
        self.context = context
        self.terms = config.settings.terms(problem)
        self._clock = clock

    def progress_sender(self, folder: Path | None) -> GenerationObserver:
        """The observer that tells the user how far the run in `folder` has come."""
        max_generations = self.config.settings.max_generations
        objective = self.problem.objectives[0]
        return ProgressSender(self.context.listener, folder, max_generations, objective)

    def search(
        self,
        generation: Generation,
        observers: Sequence[GenerationObserver],
        earlier_seconds: float = 0.0,
        least_generation: int = 0,
    ) -> Ending:
        """Go on from a generation until the run is solved, spends a budget or is told to stop.

        A resumed run has used `earlier_seconds` already. Only a signal can stop it before
        `least_generation`, which it had reached before.
        """
        memory = PluginMemory(generation.plugin_memory)
        with memory.in_use():
            return self._search(generation, observers, memory, earlier_seconds, least_generation)

    def _search(
        self,
        generation: Generation,
        observers: Sequence[GenerationObserver],
        memory: PluginMemory,
        earlier_seconds: float,
        least_generation: int,
    ) -> Ending:
        hook_stops = self._show(generation, observers)
        while True:
            seconds = earlier_seconds + self._clock()
            reason = stop_reason(
                self.config.settings, self.problem, generation, seconds, hook_stops
            )
            if reason and generation.number >= least_generation:
                return Ending(generation, seconds, reason)
            if self.context.requests.stop_signal:
                return Ending(generation, seconds, StopReason.INTERRUPTED)

            for observer in observers:
                observer.search_continues(generation, seconds)
            try:
                following = self.evolution.after(generation)
                # This is before the hook's turn, which a resume gives it again.
                following = following._replace(plugin_memory=memory.saved())
                hook_stops = self._show(following, observers)
            except EvaluationInterrupted:
                return Ending(generation, seconds, StopReason.INTERRUPTED)
            except Exception as error:
                for observer in observers:
                    observer.search_failed(generation, seconds, error)
                raise
            generation = following

    def _show(self, generation: Generation, observers: Sequence[GenerationObserver]) -> bool:
        """Show a generation to the hook and the observers, and return whether the hook stops it."""
        outcome = self._ask_hook(generation)
        for observer in observers:
            observer.generation_reached(generation, outcome)
        return outcome is not None and outcome.stops

    def _ask_hook(self, generation: Generation) -> HookOutcome | None:
        settings = self.config.settings
        if settings.hook is None:
            return None
        cohort = self.evolution.with_case_errors(generation).cohort
        everyone = Group(self.terms, cohort, generation.number, cohort.scores.standardized)
        stream = Stream(settings.random_seed, generation.number).for_purpose(Purpose.HOOK)
        return settings.hook.observe(everyone, stream)


@contextmanager
def open_session(config: RunConfig, context: RunContext) -> Iterator[Session]:
    """Set a run up, and release its threads and processes afterwards.

    An `InputError` from within the block is given the file and line of each key that it names.
    """

    def announce_compile() -> None:
        if cache_root():
            kept = "it is kept for later runs"
        else:
            kept = "set GPSFS_CACHE_DIR to a folder that can keep it"
        context.listener.notice(f"compiling, which takes up to a minute; {kept}")

    def clock() -> float:
        """Compiling is no part of the search, and must not use up `max_seconds`."""
        return time.monotonic() - started - compiling.seconds

    started = time.monotonic()
    settings = config.settings
    try:
        with CompileTimer(announce_compile) as compiling:
            problem = config.make_problem()
            with (
                open_evaluators(config, problem, context) as evaluators,
                Evolution(
                    settings, problem, evaluators.threads, settings.output.bestn, evaluators.make
                ) as evolution,
            ):
                for notice in evaluators.notices():
                    context.listener.notice(notice)
                yield Session(config, problem, evolution, context, clock)
    except InputError as error:
        error.faults = config.parameters.located_error(error.faults).faults
        raise


def warm_up(config: RunConfig, context: RunContext) -> None:
    """Compile all that a run calls, by going through a few generations in memory."""
    with open_session(config, context) as session:
        generation = session.evolution.after(session.evolution.first())
        due_to_migrate = generation._replace(number=config.settings.exchange_interval())
        generation = session.evolution.after(due_to_migrate)
        session.problem.structures(generation.cohort.population)
        session.problem.describe(generation.archive.best.individual)
