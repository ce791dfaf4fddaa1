"""Going on with a run: which checkpoint, under which settings."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeAlias

from gpsfs.config.errors import Fault, InputError
from gpsfs.config.parameters import Parameters
from gpsfs.config.sources import add_file, add_values
from gpsfs.runs.checkpoint import Checkpoint, Provenance
from gpsfs.runs.config import RunConfig, configure, differences, resolve
from gpsfs.runs.control import Context, Observer
from gpsfs.runs.folder import (
    CHECKPOINTS,
    PARAMS,
    RESULT,
    RunFolder,
    default_folder,
    input_hashes,
    seed_folder,
)
from gpsfs.runs.recorder import primitive_names
from gpsfs.runs.recovery import choose_checkpoint, log_path, usable_marks
from gpsfs.runs.result import Result, finished_result
from gpsfs.runs.session import Session, open_session, start
from gpsfs.runs.settings import ADJUSTABLE

_ACCEPT = "`gpsfs resume --accept-edits` goes on all the same"
# Lays the user's options over the run's own parameters.
Amend: TypeAlias = Callable[[Parameters], None]


class Changes(NamedTuple):
    amend: Amend
    accept_edits: bool = False  # go on although an input file has changed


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
        raise InputError(f"{path} holds no run{hint * any(path.glob('seed-*'))}")
    if path.is_dir() and not (is_in_folder or out):
        raise InputError(f"{path} has no {PARAMS} as gpsfs wrote it; go on elsewhere with --out")
    if is_in_folder and (out is None or out.resolve() == home.path.resolve()):
        with home.locked():
            return _resume_in_place(home, path, changes, context)
    checkpoint = choose_checkpoint(home, path, context.observer)
    if checkpoint is None:
        raise InputError(f"{path} has no checkpoint to go on from")
    config = _reconfigure(None, checkpoint, changes, home.path)
    folder = RunFolder(out or seed_folder(default_folder(config), config.settings.random_seed))
    folder.check_free(config, overwrite=False)
    with open_session(config, context) as session, folder.locked():
        folder.check_free(config, overwrite=False)
        folder.write_parameters(config)
        for name, mark in checkpoint.marks.items():
            if mark.begins(source := log_path(home, checkpoint, name)) and mark.length:
                (folder.path / source.name).write_bytes(source.read_bytes()[: mark.length])
        return _go_on(session, folder, checkpoint, context.observer)


def check_unchanged(config: RunConfig, path: Path) -> None:
    """Refuse to continue a folder's run under other settings, or with edited input files."""
    folder = RunFolder(path)
    if not folder.has_parameters():
        folder.check_free(config, overwrite=False)
        return
    parameters = Parameters()
    add_file(parameters, path / PARAMS)
    faults = [
        Fault(f"changed since the run in {path}, where it is {value}", key)
        for key, value in _changes(parameters, config).items()
    ]
    if faults := faults or edited_inputs(config, path):
        raise config.parameters.locate(faults)


def edited_inputs(config: RunConfig, path: Path) -> list[Fault]:
    known = input_hashes((path / PARAMS).read_text("utf-8", errors="replace"))
    return [
        _edited(key, file) for key, (file, digest) in config.inputs.items() if digest not in known
    ]


def _changes(old: Parameters, config: RunConfig) -> dict[str, str]:
    """The keys that differ, with their old values. An input file may have moved, and a key that
    an older version lacked has its default."""
    problem = str(old.get("problem"))
    if problem != config.settings.problem and not (
        problem.lower().endswith(".py") and "problem" in config.inputs
    ):
        return {"problem": problem}
    files = {
        key: file for key, (file, _) in config.inputs.items() if "/" not in key and old.get(key)
    }
    add_values(old, files | {"problem": config.as_values()["problem"]}, "inputs")
    try:
        resolved = resolve(old).resolved()
    except InputError:
        resolved = old.get()  # as text, which still shows what differs
    return differences(resolved, config.resolved())


def continue_run(config: RunConfig, path: Path, context: Context) -> Result:
    """Start, resume or skip, as the folder requires."""
    folder = RunFolder(path)
    if not folder.holds_run():
        return start(config, path, False, context)
    with folder.locked():
        check_unchanged(config, path)
        if result := finished_result(path):
            return result
        checkpoint = choose_checkpoint(folder, path, context.observer)
        if checkpoint:
            _require_same_run(checkpoint.provenance, config)
        return _resume_locked(config, folder, checkpoint, context)


def _resume_in_place(folder: RunFolder, path: Path, changes: Changes, context: Context) -> Result:
    checkpoint = choose_checkpoint(folder, path, context.observer)
    config = _reconfigure(folder, checkpoint, changes, folder.path)
    newest = checkpoint if path.is_dir() else choose_checkpoint(folder, folder.path, Observer())
    if newest and config.settings.max_generations < newest.generation.number:
        cause = f"the run has already reached generation {newest.generation.number}"
        raise config.parameters.locate([Fault(cause, "max_generations")])
    return _resume_locked(config, folder, checkpoint, context)


def _resume_locked(
    config: RunConfig, folder: RunFolder, checkpoint: Checkpoint | None, context: Context
) -> Result:
    with open_session(config, context) as session:
        if checkpoint:
            return _go_on(session, folder, checkpoint, context.observer)
        context.observer.notice(f"{folder.path} has no checkpoint, so the run starts again")
        first = session.evolution.first()
        folder.clear()
        folder.write_parameters(config)
        return session.drive(folder, first)


def _go_on(
    session: Session, folder: RunFolder, checkpoint: Checkpoint, observer: Observer
) -> Result:
    if primitive_names(session.problem) != checkpoint.provenance.primitives:
        raise InputError("the problem's primitives have changed since the checkpoint was written")
    number = checkpoint.generation.number
    if session.stop_reason(checkpoint.generation, checkpoint.seconds):
        observer.notice(f"{folder.path} is finished; to extend it, raise a budget with -p")
    else:
        observer.notice(f"resuming {folder.path} after generation {number}")
    marks = usable_marks(folder, checkpoint, observer)
    (folder.path / RESULT).unlink(missing_ok=True)
    folder.write_parameters(session.config)
    return session.drive(folder, checkpoint._replace(marks=marks))


def _reconfigure(
    folder: RunFolder | None, checkpoint: Checkpoint | None, changes: Changes, home: Path
) -> RunConfig:
    """params.yaml has the latest budgets; the checkpoint knows what must not have changed."""
    parameters = Parameters()
    if folder and folder.has_parameters():
        add_file(parameters, folder.path / PARAMS)
    elif checkpoint:
        add_values(parameters, checkpoint.provenance.settings, "the checkpoint")
    if checkpoint:
        add_values(parameters, dict(moved_inputs(checkpoint.provenance, home)), "the checkpoint")
    changes.amend(parameters)
    config = configure(parameters)
    if checkpoint:
        _require_same_run(checkpoint.provenance, config, changes.accept_edits)
    return config


def moved_inputs(provenance: Provenance, home: Path) -> Iterator[tuple[str, str]]:
    """Input files that have moved along with the run folder."""
    for key, (file, _) in provenance.inputs.items():
        if "/" not in key and not Path(file).exists():
            with suppress(ValueError):  # on Windows, between two drives
                moved = os.path.normpath(home.absolute() / os.path.relpath(file, provenance.folder))
                if Path(moved).exists():
                    yield key, moved


def _require_same_run(
    provenance: Provenance, config: RunConfig, accept_edits: bool = False
) -> None:
    old = Parameters()
    add_values(old, provenance.settings, "the checkpoint")
    faults = [
        Fault(f"can't be changed in a resumed run, where it is {value}; start a new one", key)
        for key, value in _changes(old, config).items()
        if key not in ADJUSTABLE
    ]
    for key, (file, digest) in config.inputs.items():
        if key in provenance.inputs and provenance.inputs[key][1] != digest and not accept_edits:
            faults += [_edited(key, file), Fault(_ACCEPT)]
    if faults:
        raise config.parameters.locate(faults)


def _edited(key: str, file: str) -> Fault:
    return Fault(f"{file} has changed since the run started", key.partition("/")[0])
