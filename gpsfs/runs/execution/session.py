"""One run from its start, or from a checkpoint, to its stop."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from gpsfs.config.errors import InputError, UserCodeError
from gpsfs.engine.evolution import Evolution, Generation
from gpsfs.gp.problem import Problem
from gpsfs.jit.policy import CompileWatch, cache_root
from gpsfs.presentation.markup import command_line
from gpsfs.runs.configuration.config import RunConfig
from gpsfs.runs.configuration.settings import RunSettings
from gpsfs.runs.execution.control import Context, Progress
from gpsfs.runs.execution.recorder import Recorder
from gpsfs.runs.storage.checkpoint import Checkpoint
from gpsfs.runs.storage.folder import RunFolder, parameters_file
from gpsfs.runs.storage.protection import SafeWriter, check_new_run, clear
from gpsfs.runs.storage.result import Result, StopReason


class Session:
    def __init__(
        self,
        config: RunConfig,
        problem: Problem,
        evolution: Evolution,
        context: Context,
        clock: Callable[[], float],
    ) -> None:
        self.config, self.problem, self.evolution = config, problem, evolution
        self._context, self._clock = context, clock

    def drive(self, folder: RunFolder, start: Generation | Checkpoint, reached: int = 0) -> Result:
        """Run to the end in a locked folder, from the first generation or from a checkpoint.

        No budget ends it before the generation that the folder has `reached`.
        """
        resumed = start if isinstance(start, Checkpoint) else None
        generation = start.generation if isinstance(start, Checkpoint) else start
        earlier = resumed.seconds if resumed else 0
        requests, answered = self._context.requests, 0
        writer = SafeWriter(folder.path, self._context.observer.notice)
        with Recorder(self.config, self.problem, folder, writer, resumed) as recorder:
            if not resumed:
                recorder.record(generation)
            while True:
                self._context.observer.progress(self._progress(folder.path, generation))
                seconds = earlier + self._clock()
                reason = self._stop_reason(generation, seconds)
                if reason and generation.number >= reached:
                    return recorder.finish(generation, seconds, reason)
                if requests.stop_signal:
                    return recorder.finish(generation, seconds, StopReason.INTERRUPTED)
                asked = requests.checkpoints
                recorder.checkpoint(generation, seconds, is_urgent=asked > answered)
                answered = asked
                try:
                    generation = self.evolution.after(generation)
                except (UserCodeError, InputError) as error:
                    recorder.checkpoint(generation, seconds, is_urgent=True)
                    error.add_note(f"To go on: gpsfs resume {command_line(folder.path)}")
                    raise
                recorder.record(generation)

    def _stop_reason(self, generation: Generation, seconds: float) -> StopReason | None:
        settings, tune = self.config.settings, self.config.settings.tune
        evaluations = int(generation.statistics.evaluations[0])
        if settings.stop_on_solution and generation.solved_at:
            shrinking = tune.shrink_evaluations if tune.enabled else 0
            if evaluations - generation.solved_at.evaluations >= shrinking:
                return StopReason.SOLVED
        return spent_budget(settings, generation.number, evaluations, seconds)

    def _progress(self, folder: Path, generation: Generation) -> Progress:
        whole, best = generation.statistics.now[0], generation.best
        return Progress(
            *(folder, generation.number, self.config.settings.max_generations),
            *(int(generation.statistics.evaluations[0]), best.standardized, best.hits),
            *(float(whole["total_nodes"] / whole["count"]), int(whole["structures"])),
        )


def spent_budget(
    settings: RunSettings, generation: int, evaluations: int, seconds: float
) -> StopReason | None:
    for reason, used, budget in (
        (StopReason.MAX_GENERATIONS, generation, settings.max_generations),
        (StopReason.MAX_EVALUATIONS, evaluations, settings.max_evaluations),
        (StopReason.MAX_SECONDS, seconds, settings.max_seconds),
    ):
        if budget is not None and used >= budget:
            return reason
    return None


@contextmanager
def open_session(config: RunConfig, context: Context) -> Iterator[Session]:
    def announce_compile() -> None:
        kept = (
            "it is kept for later runs"
            if cache_root()
            else "set GPSFS_CACHE_DIR to a folder that can keep it"
        )
        context.observer.notice(f"compiling, which takes up to a minute; {kept}")

    def clock() -> float:
        """Compiling is no part of the search, and must not use up `max_seconds`."""
        return time.monotonic() - started - compiling.seconds

    started = time.monotonic()
    try:
        with CompileWatch(announce_compile) as compiling:
            problem, settings = config.make_problem(), config.settings
            with Evolution(settings, problem, context.workers, settings.output.bestn) as evolution:
                for notice in problem.notices():
                    context.observer.notice(notice)
                yield Session(config, problem, evolution, context, clock)
    except InputError as error:
        error.faults = config.parameters.locate(error.faults).faults
        raise


def start(config: RunConfig, path: Path, overwrite: bool, context: Context) -> Result:
    """Nothing is written until the first generation has been made and scored."""
    folder = RunFolder(path)
    check_new_run(folder, config, overwrite)
    with open_session(config, context) as session:
        first = session.evolution.first()
        with folder.locked():
            check_new_run(folder, config, overwrite)
            clear(folder)
            SafeWriter(path, context.observer.notice).write(parameters_file(config))
            return session.drive(folder, first)


def warm_up(config: RunConfig, context: Context) -> None:
    """Compile all that a run calls, by going through its first generations in memory."""
    with open_session(config, context) as session:
        generation = session.evolution.first()
        for number in (0, config.settings.exchange_interval()):
            generation = session.evolution.after(generation._replace(number=number))
        session.problem.describe(generation.best.individual)
