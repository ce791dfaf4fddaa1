"""Going on with a run: which checkpoint, in which folder."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

from gpsfs.config.errors import Fault, InputError
from gpsfs.config.parameters import Parameters
from gpsfs.config.sources import add_values
from gpsfs.runs.configuration.config import RunConfig, configure
from gpsfs.runs.execution.control import Context, Observer
from gpsfs.runs.execution.in_folder import search_in_folder, start
from gpsfs.runs.execution.recorder import primitive_names
from gpsfs.runs.execution.session import Session, open_session
from gpsfs.runs.execution.stopping import spent_budget
from gpsfs.runs.storage import protection
from gpsfs.runs.storage.checkpoint import FORMAT, Checkpoint
from gpsfs.runs.storage.folder import (
    CHECKPOINTS,
    PARAMS,
    RESULT,
    RunFolder,
    default_folder,
    file_names,
    parameters_file,
    seed_folder,
)
from gpsfs.runs.storage.protection import SafeWriter
from gpsfs.runs.storage.recovery import choose_checkpoint, log_path, named_checkpoint
from gpsfs.runs.storage.result import Result, StopReason, finished_result, saved_result
from gpsfs.runs.storage.sameness import (
    check_unchanged,
    has_other_settings,
    moved_inputs,
    require_same_run,
    saved_parameters,
)

# Lays the user's options over the run's own parameters.
Amend: TypeAlias = Callable[[Parameters], None]


class Changes(NamedTuple):
    amend: Amend
    accept_edits: bool = False  # go on although an input file has changed
    overwrite: bool = False  # replace the results that are in the way


def resume(path: Path, changes: Changes, out: Path | None, context: Context) -> Result:
    """Go on from a run folder or a checkpoint file: in that folder, or in `out`."""
    if not path.exists():
        raise InputError(f"there is no run folder or checkpoint {path}")
    home = RunFolder(path if path.is_dir() else Path(os.path.normpath(path / ".." / "..")))
    is_in_folder = home.has_parameters() and (
        path.is_dir() or path.absolute().parent.name == CHECKPOINTS
    )
    if path.is_dir() and not home.holds_run():
        hint = "; resume one of its seed folders, or repeat `gpsfs run` with --continue"
        raise InputError(f"{path} holds no run{hint if any(path.glob('seed-*')) else ''}")
    if path.is_dir() and not (is_in_folder or out):
        raise InputError(f"{path} has no {PARAMS} as gpsfs wrote it; go on elsewhere with --out")
    if is_in_folder and (out is None or out.resolve() == home.path.resolve()):
        with home.locked():
            return _resume_in_place(home, path, changes, context)
    return _resume_elsewhere(home, path, changes, out, context)


def continue_run(config: RunConfig, path: Path, context: Context, may_skip: bool = True) -> Result:
    """Start, resume or skip, as the folder requires."""
    folder = RunFolder(path)
    if not folder.holds_run():
        return start(config, path, False, context)
    with folder.locked():
        check_unchanged(config, path)
        if may_skip and (result := _final_result(folder, config)):
            return result
        checkpoint = choose_checkpoint(folder, context.observer)
        if checkpoint:
            require_same_run(config, folder, checkpoint)
        reached = protection.generation_reached(folder, checkpoint, config.settings.max_generations)
        with open_session(config, context) as session:
            return _go_on(session, folder, checkpoint, reached, context.observer)


def _resume_in_place(folder: RunFolder, path: Path, changes: Changes, context: Context) -> Result:
    checkpoint = _starting_point(path, folder, context.observer)
    if checkpoint and not path.is_dir() and not changes.overwrite:
        protection.check_not_earlier(folder, checkpoint)
    config = _reconfigure(saved_parameters(folder), folder, checkpoint, changes)
    if changes.overwrite:
        reached = checkpoint.generation.number if checkpoint else 0
    else:
        reached = protection.generation_reached(folder, checkpoint, _planned_generations(folder))
    if config.settings.max_generations < reached:
        cause = f"the run has already reached generation {reached}"
        raise config.parameters.locate([Fault(cause, "max_generations")])
    # An older run may not be finished under today's rules, if its user wants more of it.
    is_outdated = checkpoint and checkpoint.format < FORMAT and has_other_settings(config, folder)
    may_skip = not (changes.overwrite or changes.accept_edits or is_outdated)
    if may_skip and (result := _final_result(folder, config)) and result.generations == reached:
        remedy = "set stop_on_solution=off" if _has_met_goal(result) else "raise a budget"
        context.observer.notice(f"{folder.path} is finished; to extend it, {remedy} with -p")
        return result
    with open_session(config, context) as session:
        if changes.overwrite and checkpoint:
            _require_same_primitives(session, checkpoint)
            protection.rewind(folder, config, checkpoint)
        elif changes.overwrite:
            protection.clear(folder)
        return _go_on(session, folder, checkpoint, reached, context.observer, changes.accept_edits)


def _resume_elsewhere(
    home: RunFolder, path: Path, changes: Changes, out: Path | None, context: Context
) -> Result:
    checkpoint = _starting_point(path, home, context.observer)
    if checkpoint is None:
        raise InputError(f"{path} has no checkpoint to go on from")
    parameters = Parameters()
    add_values(parameters, checkpoint.provenance.settings, "the checkpoint")
    config = _reconfigure(parameters, home, checkpoint, changes)
    folder = RunFolder(out or seed_folder(default_folder(config), config.settings.random_seed))
    protection.check_new_run(folder, config, changes.overwrite)
    with open_session(config, context) as session, folder.locked():
        _require_same_primitives(session, checkpoint)
        protection.check_new_run(folder, config, changes.overwrite)
        files = parameters_file(config)
        for name, mark in checkpoint.marks.items():
            if mark.length and mark.begins(log := log_path(home, checkpoint, name)):
                files[log.name] = log.read_bytes()[: mark.length]
        protection.clear(folder)
        SafeWriter(folder.path, context.observer.notice).write(files)
        return _go_on(session, folder, checkpoint, 0, context.observer, changes.accept_edits)


def _starting_point(path: Path, home: RunFolder, observer: Observer) -> Checkpoint | None:
    """`path` is a run folder or one checkpoint."""
    return choose_checkpoint(home, observer) if path.is_dir() else named_checkpoint(path, home)


def _reconfigure(
    parameters: Parameters, home: RunFolder, checkpoint: Checkpoint | None, changes: Changes
) -> RunConfig:
    if checkpoint:
        moved = dict(moved_inputs(checkpoint.provenance, home.path))
        add_values(parameters, moved, "the checkpoint")
    changes.amend(parameters)
    config = configure(parameters)
    require_same_run(config, home, checkpoint, changes.accept_edits)
    return config


def _planned_generations(folder: RunFolder) -> int:
    written = str(saved_parameters(folder).get("max_generations"))
    return int(written) if written.isdecimal() else 0


def _final_result(folder: RunFolder, config: RunConfig) -> Result | None:
    """The folder's result, if the settings leave the run nothing to add to it."""
    result, settings = finished_result(folder.path), config.settings
    if result is None:
        return None
    if _has_met_goal(result) and settings.stop_on_solution:
        return result
    is_spent = spent_budget(settings, result.generations, result.evaluations, result.seconds)
    return result if is_spent else None


def _has_met_goal(result: Result) -> bool:
    return result.stop_reason in (StopReason.SOLVED, StopReason.CHANCE_FIT)


def _go_on(
    session: Session,
    folder: RunFolder,
    checkpoint: Checkpoint | None,
    reached: int,
    observer: Observer,
    is_edited: bool = False,
) -> Result:
    """In a locked folder, at least as far as the generation that it has `reached`."""
    config, writer = session.config, SafeWriter(folder.path, observer.notice)
    protection.adopt_older_parameters(folder, writer)
    if checkpoint is None:
        protection.check_restart(folder, config)
        observer.notice(f"{folder.path} has no checkpoint, so the run starts again")
        first = session.evolution.first()
        writer.write(parameters_file(config))
        return search_in_folder(session, folder, first, reached)

    _require_same_primitives(session, checkpoint)
    observer.notice(f"resuming {folder.path} after generation {checkpoint.generation.number}")
    scores_may_differ = is_edited or checkpoint.format < FORMAT
    if scores_may_differ:
        generation = session.evolution.rescored(checkpoint.generation)
        checkpoint = checkpoint._replace(generation=generation)
    writer.write(parameters_file(config))
    if result := saved_result(folder.path):
        if scores_may_differ or result.generations > checkpoint.generation.number:
            writer.disown(file_names(config))  # what follows need not improve on that result
        unfinished = replace(result, stop_reason=StopReason.INTERRUPTED)
        writer.write({RESULT: unfinished.to_json().encode()})
    return search_in_folder(session, folder, checkpoint, reached)


def _require_same_primitives(session: Session, checkpoint: Checkpoint) -> None:
    if primitive_names(session.problem) != checkpoint.provenance.primitives:
        raise InputError("the problem's primitives have changed since the checkpoint was written")
