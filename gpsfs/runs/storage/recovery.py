"""What can be trusted in a folder after a kill, a full disk or a power cut."""

from collections.abc import Iterator
from pathlib import Path

from gpsfs.config.errors import InputError
from gpsfs.runs.execution.control import Observer
from gpsfs.runs.storage.checkpoint import Checkpoint, DamagedCheckpointError, read_checkpoint
from gpsfs.runs.storage.folder import RunFolder, file_name

START_AGAIN = "to start again, move the folder away, or use `gpsfs run` with --out or --overwrite"
_MOST_LOOKS = 1000  # at a folder whose checkpoints keep changing


def log_path(folder: RunFolder, checkpoint: Checkpoint, name: str) -> Path:
    return folder.path / file_name(checkpoint.provenance.settings["output"]["basename"], name)


def has_whole_logs(folder: RunFolder, checkpoint: Checkpoint) -> bool:
    """Whether the folder's logs lead up to the checkpoint."""
    marks = checkpoint.marks.items()
    return all(mark.begins(log_path(folder, checkpoint, name)) for name, mark in marks)


def choose_checkpoint(folder: RunFolder, observer: Observer) -> Checkpoint | None:
    """To go on from: the newest sound one, by preference one whose logs are whole."""
    chosen, damaged = None, list[str]()
    for _, checkpoint in _sound(list(folder.checkpoints()), damaged):
        if has_whole_logs(folder, checkpoint):
            chosen = checkpoint
            break
        chosen = chosen or checkpoint
    if damaged and not chosen:
        raise InputError(*damaged, f"no sound checkpoint is left; {START_AGAIN}")
    for text in damaged:
        observer.notice(text)
    return chosen


def named_checkpoint(path: Path, folder: RunFolder) -> Checkpoint:
    """If it is damaged, the error names a sound one of the folder."""
    damaged = list[str]()
    for _, checkpoint in _sound([path], damaged):
        return checkpoint
    for other, _ in _sound(list(folder.checkpoints()), []):
        raise InputError(*damaged, f"the newest sound checkpoint is {other}; resume that one")
    raise InputError(*damaged)


def newest_checkpoint(folder: RunFolder) -> Checkpoint | None:
    """For a reader. A run under way removes its checkpoints, even while they are being read."""
    files, damaged = None, list[str]()
    for _ in range(_MOST_LOOKS):
        before, files = files, list(folder.checkpoints())
        if files == before:
            break
        damaged.clear()
        for _, checkpoint in _sound(files, damaged):
            return checkpoint
    if damaged:
        raise InputError(*damaged)
    return None


def _sound(files: list[Path], damaged: list[str]) -> Iterator[tuple[Path, Checkpoint]]:
    """What is wrong with each of the others is added to `damaged`."""
    for file in files:
        try:
            yield file, read_checkpoint(file)
        except (DamagedCheckpointError, OSError) as error:
            damaged.append(f"{file} can't be used: {getattr(error, 'strerror', error)}")
