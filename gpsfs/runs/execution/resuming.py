"""Going on with a run: from which checkpoint, under which settings, and in which folder.

`resume` takes the settings from the run, and lets the user change its budgets. `continue_run` is
given the settings, and requires that they are the run's. `extend_run` also lets budgets be larger.
"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeAlias

from gpsfs.config.errors import Fault, InputError
from gpsfs.config.parameters import Parameters
from gpsfs.runs.configuration.config import RunConfig, configure
from gpsfs.runs.configuration.settings import RunSettings
from gpsfs.runs.execution.control import RunContext
from gpsfs.runs.execution.in_folder import check_same_primitives, go_on, mark_unfinished, start
from gpsfs.runs.execution.session import open_session
from gpsfs.runs.execution.stopping import has_stopped_at_solution, is_final, spent_budget
from gpsfs.runs.storage.checkpoint import Checkpoint
from gpsfs.runs.storage.folder import (
    CHECKPOINTS_FOLDER,
    PARAMS_FILE,
    RunFolder,
    default_folder,
    parameters_file,
    seed_folder,
)
from gpsfs.runs.storage.input_changes import follow_moved_inputs
from gpsfs.runs.storage.protection import SafeWriter, adopt_older_parameters, clear, rewind
from gpsfs.runs.storage.recovery import choose_checkpoint, log_path, named_checkpoint
from gpsfs.runs.storage.refusals import (
    check_can_start_again,
    check_new_run,
    check_not_earlier,
    generation_reached,
)
from gpsfs.runs.storage.result import Result, StopReason, finished_result
from gpsfs.runs.storage.same_run import (
    check_same_run,
    check_unchanged,
    checkpoint_parameters,
    has_other_settings,
    saved_parameters,
)

# A function that lays the user's options, such as those of -p, over the parameters it is given.
ApplyOverrides: TypeAlias = Callable[[Parameters], None]


class ResumeOptions(NamedTuple):
    """What the user asks of a resume."""

    apply_overrides: ApplyOverrides
    accept_edits: bool = False  # go on although an input has changed
    overwrite: bool = False  # replace the results that are in the way
    out: Path | None = None  # go on in this folder, and leave the run's own as it is


def resume(path: Path, options: ResumeOptions, context: RunContext) -> Result:
    """Go on from `path`, which is a run folder or a checkpoint file, and return the result.

    That happens in the run's own folder, unless another is asked for or the checkpoint has been
    taken out of its folder.
    """
    if not path.exists():
        raise InputError(f"there is no run folder or checkpoint {path}")

    if path.is_dir():
        source = RunFolder(path)
        _check_can_resume_folder(source, options)
        has_own_folder = source.has_parameters()
    else:
        # The file is usually RUN/checkpoints/NAME. Unlike `parent`, ".." can lead above ".".
        source = RunFolder(Path(os.path.normpath(path / ".." / "..")))
        is_among_checkpoints = path.absolute().parent.name == CHECKPOINTS_FOLDER
        has_own_folder = source.has_parameters() and is_among_checkpoints

    wants_own_folder = options.out is None or options.out.resolve() == source.path.resolve()
    if has_own_folder and wants_own_folder:
        with source.locked():
            return _resume_in_place(path, source, options, context)
    return _resume_elsewhere(path, source, options, context)


def continue_run(
    config: RunConfig, path: Path, context: RunContext, may_skip: bool = True
) -> Result:
    """Start, resume or skip the run in the folder `path`, as that requires, and return its result.

    Without `may_skip`, even a finished run is taken up again from its last checkpoint.
    """
    folder = RunFolder(path)
    if not folder.holds_run():
        return start(config, path, context)

    with folder.locked():
        check_unchanged(config, path)
        result = finished_result(path) if may_skip else None
        if result and is_final(result, config.settings):
            return result

        checkpoint = choose_checkpoint(folder, context.listener.notice)
        if checkpoint:
            check_same_run(config, folder, checkpoint)
        reached = generation_reached(folder, checkpoint, planned=config.settings.max_generations)
        with open_session(config, context) as session:
            return go_on(session, folder, checkpoint, least_generation=reached)


def extend_run(config: RunConfig, path: Path, context: RunContext, may_skip: bool = True) -> Result:
    """Do as `continue_run` does, but take a run that had a smaller budget on to that of `config`.

    The run ends as if it had had this budget from the start.
    """
    folder = RunFolder(path)
    if folder.has_parameters():
        with folder.locked():
            check_unchanged(config, path, may_extend=True)
            if has_other_settings(config, folder):
                _raise_budget(config, folder, context)
    return continue_run(config, path, context, may_skip)


def ends_the_same(result: Result, settings: RunSettings) -> bool:
    """Tell whether a run with larger budgets would have ended just there, for the same reason."""
    if has_stopped_at_solution(result):
        return settings.stop_on_solution
    spent = spent_budget(settings, result.generations, result.evaluations, result.seconds)
    return is_final(result, settings) and spent in (None, result.stop_reason)


def _raise_budget(config: RunConfig, folder: RunFolder, context: RunContext) -> None:
    """Make the run in a locked folder one of `config`, which is unfinished if it can go further."""
    writer = SafeWriter(folder.path, context.listener.notice)
    adopt_older_parameters(folder, writer)

    result = finished_result(folder.path)
    if result:
        checkpoint = choose_checkpoint(folder, context.listener.notice)
        # Under the present rules, a run of an older format may not be finished.
        is_older = checkpoint is not None and checkpoint.has_older_format
        if is_older or not ends_the_same(result, config.settings):
            if checkpoint is None:
                check_can_start_again(folder, config)
            # First, so that no kill leaves the old result as that of the new budget.
            mark_unfinished(result, writer)
    writer.write(parameters_file(config))


def _check_can_resume_folder(folder: RunFolder, options: ResumeOptions) -> None:
    if not folder.holds_run():
        cause = f"{folder.path} holds no run"
        if folder.has_seed_folders():
            cause += "; resume one of its seed folders, or repeat `gpsfs run` with --continue"
        raise InputError(cause)
    if not folder.has_parameters() and options.out is None:
        raise InputError(
            f"{folder.path} has no {PARAMS_FILE} as gpsfs wrote it; go on elsewhere with --out"
        )


def _resume_in_place(
    path: Path, folder: RunFolder, options: ResumeOptions, context: RunContext
) -> Result:
    """Go on in the run's own folder, which is locked."""
    checkpoint = _starting_checkpoint(path, folder, context)
    if checkpoint and not path.is_dir() and not options.overwrite:
        check_not_earlier(folder, checkpoint)
    config = _resumed_config(saved_parameters(folder), folder, checkpoint, options)

    reached = _least_generation(folder, checkpoint, options)
    if config.settings.max_generations < reached:
        cause = f"the run has already reached generation {reached}"
        raise config.parameters.located_error([Fault(cause, "max_generations")])

    may_skip = _may_skip(config, folder, checkpoint, options)
    result = finished_result(folder.path) if may_skip else None
    if result and result.stop_reason == StopReason.HOOK:
        result = None  # the hook is asked again, since it may go by the clock or by a file
    if result and is_final(result, config.settings) and result.generations == reached:
        remedy = "set stop_on_solution=off" if has_stopped_at_solution(result) else "raise a budget"
        context.listener.notice(f"{folder.path} is finished; to extend it, {remedy} with -p")
        return result

    with open_session(config, context) as session:
        if options.overwrite and checkpoint:
            check_same_primitives(session, checkpoint)  # before anything is removed
            rewind(folder, config, checkpoint)
        elif options.overwrite:
            clear(folder)
        return go_on(session, folder, checkpoint, reached, options.accept_edits)


def _least_generation(
    folder: RunFolder, checkpoint: Checkpoint | None, options: ResumeOptions
) -> int:
    """Return the generation that the resumed run must reach, so that no result is lost."""
    if options.overwrite:
        return checkpoint.generation.number if checkpoint else 0
    planned = saved_parameters(folder).whole("max_generations") or 0
    return generation_reached(folder, checkpoint, planned)


def _may_skip(
    config: RunConfig, folder: RunFolder, checkpoint: Checkpoint | None, options: ResumeOptions
) -> bool:
    """Tell whether a finished result can stand as it is, without being scored again."""
    if options.overwrite or options.accept_edits:
        return False
    if checkpoint and checkpoint.has_older_format:
        # Under the present rules it may not be finished, which matters if its user wants more.
        return not has_other_settings(config, folder)
    return True


def _resume_elsewhere(
    path: Path, source: RunFolder, options: ResumeOptions, context: RunContext
) -> Result:
    """Go on in a new folder, which starts with as much of the logs as `source` has."""
    checkpoint = _starting_checkpoint(path, source, context)
    if checkpoint is None:
        raise InputError(f"{path} has no checkpoint to go on from")
    config = _resumed_config(checkpoint_parameters(checkpoint), source, checkpoint, options)

    default_path = seed_folder(default_folder(config), config.settings.random_seed)
    folder = RunFolder(options.out or default_path)
    check_new_run(folder, config, options.overwrite)
    with open_session(config, context) as session, folder.locked():
        check_same_primitives(session, checkpoint)  # before anything is removed
        check_new_run(folder, config, options.overwrite)  # another process may have come first
        files = parameters_file(config) | _logs_up_to(checkpoint, source)
        clear(folder)
        SafeWriter(folder.path, context.listener.notice).write(files)
        return go_on(
            session, folder, checkpoint, least_generation=0, accept_edits=options.accept_edits
        )


def _logs_up_to(checkpoint: Checkpoint, folder: RunFolder) -> dict[str, bytes]:
    """Return the content that each intact log had at the checkpoint, by its file's name."""
    logs = {}
    for name, position in checkpoint.log_positions.items():
        path = log_path(folder, checkpoint, name)
        if position.length > 0 and position.is_intact_in(path):
            logs[path.name] = path.read_bytes()[: position.length]
    return logs


def _starting_checkpoint(path: Path, folder: RunFolder, context: RunContext) -> Checkpoint | None:
    if path.is_dir():
        return choose_checkpoint(folder, context.listener.notice)
    return named_checkpoint(path, folder)


def _resumed_config(
    parameters: Parameters, folder: RunFolder, checkpoint: Checkpoint | None, options: ResumeOptions
) -> RunConfig:
    """Lay the user's options over the run's `parameters`, and check that it is still that run."""
    if checkpoint:
        follow_moved_inputs(parameters, checkpoint.provenance, folder)
    options.apply_overrides(parameters)
    config = configure(parameters)
    check_same_run(config, folder, checkpoint, options.accept_edits)
    return config
