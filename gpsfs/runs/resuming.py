"""Going on with a run: which checkpoint, under which settings."""

import os
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import TypeAlias

from gpsfs.config.errors import Fault, InputError
from gpsfs.config.parameters import Parameters
from gpsfs.config.sources import add_file, add_values
from gpsfs.runs.checkpoint import Checkpoint, DamagedCheckpointError, Provenance, read_checkpoint
from gpsfs.runs.config import RunConfig, configure, differences
from gpsfs.runs.control import Context, Observer
from gpsfs.runs.files import Mark
from gpsfs.runs.folder import (
    CHECKPOINTS,
    PARAMS,
    RESULT,
    RunFolder,
    default_folder,
    file_name,
    seed_folder,
)
from gpsfs.runs.recorder import primitive_names
from gpsfs.runs.result import Result, StopReason, read_result
from gpsfs.runs.session import Session, open_session, start
from gpsfs.runs.settings import ADJUSTABLE

# Lays the user's options over the run's own parameters.
Amend: TypeAlias = Callable[[Parameters], None]


def resume(path: Path, amend: Amend, out: Path | None, context: Context) -> Result:
    """Go on from a run folder or a checkpoint file: in that folder, or in `out`."""
    if not path.exists():
        raise InputError(f"there is no run folder or checkpoint {path}")
    is_in_folder = path.is_dir() or path.absolute().parent.name == CHECKPOINTS
    home = RunFolder(path if path.is_dir() else Path(os.path.normpath(path / ".." / "..")))
    if path.is_dir() and not home.holds_run():
        hint = "; resume one of its seed folders, or repeat `gpsfs run` with --continue"
        raise InputError(f"{path} holds no run{hint * any(path.glob('seed-*'))}")
    if is_in_folder and (out is None or out.resolve() == home.path.resolve()):
        with home.locked():
            return _resume_in_place(home, path, amend, context)
    checkpoint = _choose(home, path, context.observer)
    if checkpoint is None:
        raise InputError(f"{path} has no checkpoint to go on from")
    config = _reconfigure(None, checkpoint, amend, home.path)
    folder = RunFolder(out or seed_folder(default_folder(config), config.settings.random_seed))
    folder.check_free(config, overwrite=False)
    with open_session(config, context) as session, folder.locked():
        folder.check_free(config, overwrite=False)
        folder.write_parameters(config)
        for name, mark in checkpoint.marks.items():
            if mark.begins(source := home.path / file_name(config, name)) and mark.length:
                (folder.path / source.name).write_bytes(source.read_bytes()[: mark.length])
        return _go_on(session, folder, checkpoint, context.observer)


def check_unchanged(config: RunConfig, path: Path) -> None:
    """Refuse to continue a folder's run under other settings."""
    folder = RunFolder(path)
    if not folder.holds_run():
        folder.check_free(config, overwrite=False)
    elif folder.has_parameters():
        parameters = Parameters()
        add_file(parameters, path / PARAMS)
        files = {key: file for key, (file, _) in config.inputs.items() if "/" not in key}
        add_values(parameters, files | {"problem": config.as_values()["problem"]}, "inputs")
        old = configure(parameters).resolved()
        faults = [
            Fault(f"changed since the run in {path}, where it is {value}", key)
            for key, value in differences(old, config.resolved()).items()
        ]
        if faults:
            hint = Fault(
                "use --out or --overwrite for a new run, or `gpsfs resume -p` to extend this one"
            )
            raise config.parameters.locate([*faults, hint])


def continue_run(config: RunConfig, path: Path, context: Context) -> Result:
    """Start, resume or skip, as the folder requires."""
    folder = RunFolder(path)
    if not folder.holds_run():
        return start(config, path, False, context)
    with folder.locked():
        check_unchanged(config, path)
        if (path / RESULT).exists():
            result = read_result(path)
            if result.stop_reason != StopReason.INTERRUPTED:
                for key, (file, digest) in config.inputs.items():
                    if digest not in result.inputs.values():
                        raise InputError(_edited(key, file))
                return result
        checkpoint = _choose(folder, path, context.observer)
        if checkpoint:
            _require_same_run(checkpoint.provenance, config)
        return _resume_locked(config, folder, checkpoint, context)


def _resume_in_place(folder: RunFolder, path: Path, amend: Amend, context: Context) -> Result:
    checkpoint = _choose(folder, path, context.observer)
    config = _reconfigure(folder, checkpoint, amend, folder.path)
    newest = checkpoint if path.is_dir() else _choose(folder, folder.path, Observer())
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
    number, marks = checkpoint.generation.number, dict(checkpoint.marks)
    if session.stop_reason(checkpoint.generation, checkpoint.seconds):
        observer.notice(f"{folder.path} is finished; to extend it, raise a budget with -p")
    else:
        observer.notice(f"resuming {folder.path} after generation {number}")
    for name, mark in marks.items():
        if not mark.begins(path := folder.path / file_name(session.config, name)):
            observer.notice(f"{path} starts anew after generation {number}{_set_aside(path)}")
            marks[name] = Mark()
    (folder.path / RESULT).unlink(missing_ok=True)
    folder.write_parameters(session.config)
    return session.drive(folder, checkpoint._replace(marks=marks))


def _set_aside(path: Path) -> str:
    if not path.exists():
        return ", since its earlier lines are missing"
    names = (path.with_name(f"{path.name}.old{number}") for number in count(1))
    aside = path.rename(next(name for name in names if not name.exists()))
    return f", since it was altered; the old file is {aside}"


def _choose(folder: RunFolder, path: Path, observer: Observer) -> Checkpoint | None:
    """The named checkpoint, or the newest sound one, by preference one whose logs are whole."""
    fallback, damaged = None, []
    for file in folder.checkpoints() if path.is_dir() else [path]:
        try:
            checkpoint = read_checkpoint(file)
        except (DamagedCheckpointError, OSError) as error:
            damaged.append(f"{file} can't be used: {getattr(error, 'strerror', error)}")
            continue
        base = checkpoint.provenance.settings["output"]["basename"]
        logs = {base * name.startswith(".") + name: mark for name, mark in checkpoint.marks.items()}
        is_whole = all(mark.begins(folder.path / name) for name, mark in logs.items())
        fallback = checkpoint if is_whole else fallback or checkpoint
        if is_whole:
            break
    if damaged and not fallback:
        raise InputError(
            *damaged, "no sound checkpoint is left; `gpsfs run --overwrite` starts again"
        )
    for text in damaged:
        observer.notice(text)
    return fallback


def _reconfigure(
    folder: RunFolder | None, checkpoint: Checkpoint | None, amend: Amend, home: Path
) -> RunConfig:
    """params.yaml has the latest budgets; the checkpoint knows what must not have changed."""
    parameters = Parameters()
    if folder and folder.has_parameters():
        add_file(parameters, folder.path / PARAMS)
    elif checkpoint:
        add_values(parameters, checkpoint.provenance.settings, "the checkpoint")
    if checkpoint:
        add_values(parameters, dict(_moved_inputs(checkpoint.provenance, home)), "the checkpoint")
    amend(parameters)
    config = configure(parameters)
    if checkpoint:
        _require_same_run(checkpoint.provenance, config)
    return config


def _moved_inputs(provenance: Provenance, home: Path) -> Iterator[tuple[str, str]]:
    """Input files that have moved along with the run folder."""
    for key, (file, _) in provenance.inputs.items():
        if "/" not in key and not Path(file).exists():
            moved = os.path.normpath(home.absolute() / os.path.relpath(file, provenance.folder))
            if Path(moved).exists():
                yield key, moved


def _require_same_run(provenance: Provenance, config: RunConfig) -> None:
    faults = [
        Fault(f"can't be changed in a resumed run, where it is {value}", key)
        for key, value in differences(provenance.settings, config.resolved()).items()
        if key not in ADJUSTABLE and key not in config.inputs.keys() & provenance.inputs
    ]
    for key, (file, digest) in config.inputs.items():
        if key in provenance.inputs and provenance.inputs[key][1] != digest:
            faults.append(_edited(key, file))
    if faults:
        raise config.parameters.locate(faults)


def _edited(key: str, file: str) -> Fault:
    return Fault(f"{file} has changed since the run started", key)
