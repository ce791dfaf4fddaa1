"""What can be trusted in a folder after a kill, a full disk or a power cut."""

from pathlib import Path

from gpsfs.config.errors import InputError
from gpsfs.runs.checkpoint import Checkpoint, DamagedCheckpointError, read_checkpoint
from gpsfs.runs.control import Observer
from gpsfs.runs.files import Mark, set_aside
from gpsfs.runs.folder import RunFolder, file_name


def usable_marks(folder: RunFolder, checkpoint: Checkpoint, observer: Observer) -> dict[str, Mark]:
    """Where each log goes on. One that is not as the checkpoint left it starts anew."""
    marks = dict(checkpoint.marks)
    for name, mark in marks.items():
        if not mark.begins(path := log_path(folder, checkpoint, name)):
            number = checkpoint.generation.number
            observer.notice(f"{path} starts anew after generation {number}{_why(path)}")
            marks[name] = Mark()
    return marks


def log_path(folder: RunFolder, checkpoint: Checkpoint, name: str) -> Path:
    return folder.path / file_name(checkpoint.provenance.settings["output"]["basename"], name)


def _why(path: Path) -> str:
    if not path.exists():
        return ", since its earlier lines are missing"
    return f", since it was altered; the old file is {set_aside(path)}"


def choose_checkpoint(folder: RunFolder, path: Path, observer: Observer) -> Checkpoint | None:
    """The named checkpoint, or the newest sound one, by preference one whose logs are whole."""
    fallback, damaged = None, []
    for file in folder.checkpoints() if path.is_dir() else [path]:
        try:
            checkpoint = read_checkpoint(file)
        except (DamagedCheckpointError, OSError) as error:
            damaged.append(f"{file} can't be used: {getattr(error, 'strerror', error)}")
            continue
        is_whole = all(
            mark.begins(log_path(folder, checkpoint, name))
            for name, mark in checkpoint.marks.items()
        )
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
