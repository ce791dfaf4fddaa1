"""What can be trusted in a folder after a kill, a full disk or a power cut.

A checkpoint is *sound* if it can be read and its checksum is right. Its logs, such as stats.csv,
are *whole* if they still start with all that they held when it was written.
"""

from collections.abc import Callable
from pathlib import Path

from gpsfs.config.errors import InputError
from gpsfs.runs.storage.checkpoint import Checkpoint, DamagedCheckpointError, read_checkpoint
from gpsfs.runs.storage.folder import RunFolder, file_name

HOW_TO_START_AGAIN = (
    "to start again, move the folder away, or use `gpsfs run` with --out or --overwrite"
)
_MOST_LOOKS = 1000  # at a folder whose checkpoints keep changing


def log_path(folder: RunFolder, checkpoint: Checkpoint, name: str) -> Path:
    """Return where the folder has one of the checkpoint's logs, given its name or suffix."""
    basename = checkpoint.provenance.settings["output"]["basename"]
    return folder.path / file_name(basename, name)


def has_whole_logs(folder: RunFolder, checkpoint: Checkpoint) -> bool:
    """Tell whether the folder's logs lead up to the checkpoint."""
    return all(
        position.is_intact_in(log_path(folder, checkpoint, name))
        for name, position in checkpoint.log_positions.items()
    )


def is_own_checkpoint(folder: RunFolder, path: Path) -> bool:
    """Tell whether a file is an unaltered checkpoint of the run whose logs the folder has."""
    try:
        return has_whole_logs(folder, read_checkpoint(path))
    except (DamagedCheckpointError, InputError, OSError):
        return False


def choose_checkpoint(folder: RunFolder, notice: Callable[[str], None]) -> Checkpoint | None:
    """Return the checkpoint to go on from, or None if the folder has none.

    It is the newest sound one whose logs are whole, or else the newest sound one. `notice` is told
    of each damaged one that is passed over. If all are damaged, that is an `InputError`.
    """
    chosen = None
    complaints: list[str] = []
    for file in folder.checkpoints():
        checkpoint = _read_if_sound(file, complaints)
        if checkpoint is None:
            continue
        if has_whole_logs(folder, checkpoint):
            chosen = checkpoint
            break
        if chosen is None:
            chosen = checkpoint

    if complaints and chosen is None:
        raise InputError(*complaints, f"no sound checkpoint is left; {HOW_TO_START_AGAIN}")
    for complaint in complaints:
        notice(complaint)
    return chosen


def named_checkpoint(path: Path, folder: RunFolder) -> Checkpoint:
    """Read the checkpoint that the user named. If it is damaged, the error names a sound one."""
    complaints: list[str] = []
    checkpoint = _read_if_sound(path, complaints)
    if checkpoint is not None:
        return checkpoint

    for other in folder.checkpoints():
        if _read_if_sound(other, complaints=[]) is not None:
            advice = f"the newest sound checkpoint is {other}; resume that one"
            raise InputError(*complaints, advice)
    raise InputError(*complaints)


def newest_checkpoint(folder: RunFolder) -> Checkpoint | None:
    """Return the newest sound checkpoint to a reader, which does not hold the folder's lock.

    A run under way removes its checkpoints, even while they are being read. So if none can be
    read, the folder is looked at again, for as long as its files keep changing.
    """
    files_before = None
    complaints: list[str] = []
    for _ in range(_MOST_LOOKS):
        files = list(folder.checkpoints())
        if files == files_before:
            break
        files_before = files

        complaints = []
        for file in files:
            checkpoint = _read_if_sound(file, complaints)
            if checkpoint is not None:
                return checkpoint

    if complaints:
        raise InputError(*complaints)
    return None


def _read_if_sound(file: Path, complaints: list[str]) -> Checkpoint | None:
    """Return the checkpoint, or add what is wrong with it to `complaints` and return None."""
    try:
        return read_checkpoint(file)
    except DamagedCheckpointError as error:
        complaints.append(f"{file} can't be used: {error}")
    except OSError as error:
        complaints.append(f"{file} can't be used: {error.strerror}")
    return None
