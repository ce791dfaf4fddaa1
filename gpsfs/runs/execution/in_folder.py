"""A run that is recorded in a folder, from its start or from a checkpoint."""

from dataclasses import replace
from pathlib import Path

from gpsfs.config.errors import InputError
from gpsfs.engine.generation import Generation
from gpsfs.runs.configuration.config import RunConfig
from gpsfs.runs.execution.control import RunContext
from gpsfs.runs.execution.recorder import Recorder
from gpsfs.runs.execution.session import Session, open_session
from gpsfs.runs.storage.checkpoint import Checkpoint, primitive_signatures
from gpsfs.runs.storage.folder import RESULT_FILE, RunFolder, file_names, parameters_file
from gpsfs.runs.storage.protection import SafeWriter, adopt_older_parameters, clear
from gpsfs.runs.storage.refusals import check_can_start_again, check_new_run
from gpsfs.runs.storage.result import Result, StopReason, saved_result


def start(config: RunConfig, path: Path, context: RunContext, overwrite: bool = False) -> Result:
    """Make a new run in a folder. Nothing is written until generation 0 has been scored."""
    folder = RunFolder(path)
    check_new_run(folder, config, overwrite)
    with open_session(config, context) as session:
        first = session.evolution.first()
        with folder.locked():
            check_new_run(folder, config, overwrite)  # another process may have come first
            clear(folder)
            SafeWriter(path, context.listener.notice).write(parameters_file(config))
            return _search_and_record(session, folder, first, resumed=None, least_generation=0)


def go_on(
    session: Session,
    folder: RunFolder,
    checkpoint: Checkpoint | None,
    least_generation: int,
    accept_edits: bool = False,
) -> Result:
    """Take the run in a locked folder to its end, from a checkpoint or else from generation 0.

    No budget ends it before `least_generation`. With `accept_edits`, the checkpoint's individuals
    are first scored again.
    """
    notice = session.context.listener.notice
    writer = SafeWriter(folder.path, notice)
    adopt_older_parameters(folder, writer)

    if checkpoint is None:
        check_can_start_again(folder, session.config)
        notice(f"{folder.path} has no checkpoint, so the run starts again")
        first = session.evolution.first()
        writer.write(parameters_file(session.config))
        return _search_and_record(session, folder, first, None, least_generation)

    check_same_primitives(session, checkpoint)
    generation = checkpoint.generation
    notice(f"resuming {folder.path} after generation {generation.number}")
    scores_may_differ = accept_edits or checkpoint.has_older_format
    if scores_may_differ:
        generation = session.evolution.rescored(generation)

    earlier = saved_result(folder.path)
    if earlier:
        if scores_may_differ or earlier.generations > generation.number:
            # What follows need not improve on that result, so its files are to be kept.
            writer.disown(file_names(session.config))
        mark_unfinished(earlier, writer)
    writer.write(parameters_file(session.config))  # only now, as it may have a larger budget
    return _search_and_record(session, folder, generation, checkpoint, least_generation)


def mark_unfinished(result: Result, writer: SafeWriter) -> None:
    """Until a run that goes on ends again, its folder must not pass for a finished one."""
    unfinished = replace(result, stop_reason=StopReason.INTERRUPTED)
    writer.write({RESULT_FILE: unfinished.to_json().encode()})


def check_same_primitives(session: Session, checkpoint: Checkpoint) -> None:
    """Refuse a checkpoint whose opcodes would mean other primitives in the session's problem."""
    if primitive_signatures(session.problem) != checkpoint.provenance.primitives:
        raise InputError("the problem's primitives have changed since the checkpoint was written")


def _search_and_record(
    session: Session,
    folder: RunFolder,
    generation: Generation,
    resumed: Checkpoint | None,
    least_generation: int,
) -> Result:
    """Search from `generation`, which is generation 0 or that of the checkpoint `resumed`."""
    earlier_seconds = resumed.seconds if resumed else 0.0
    with Recorder(session, folder, resumed) as recorder:
        observers = [recorder, session.progress_sender(folder.path)]
        ending = session.search(generation, observers, earlier_seconds, least_generation)
        return recorder.finish(ending)
