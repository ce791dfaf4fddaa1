"""The checks that refuse a command which would take a run back, or start on top of other files.

Each `check_` function raises an `InputError` that says what to do instead, and writes nothing.
"""

import os
from contextlib import suppress

from gpsfs.config.errors import InputError
from gpsfs.runs.configuration.config import RunConfig
from gpsfs.runs.storage.checkpoint import Checkpoint
from gpsfs.runs.storage.folder import PARAMS_FILE, STATS_FILE, RunFolder, file_names, log_names
from gpsfs.runs.storage.recovery import HOW_TO_START_AGAIN, choose_checkpoint
from gpsfs.runs.storage.result import saved_result
from gpsfs.runs.storage.stats_csv import HEADER_START, read_stats


def check_new_run(folder: RunFolder, config: RunConfig, overwrite: bool) -> None:
    """Refuse to start a run where there is one already, or where other files have its names.

    Even `overwrite` replaces only the files that the folder's run lists as its own.
    """
    listed = folder.listed_files()
    if folder.checkpoints() and not listed:
        raise InputError(
            f"{folder.path} has checkpoints, but no {PARAMS_FILE} as gpsfs wrote it; "
            "`gpsfs resume` with --out goes on from them elsewhere. "
            "To start again here, move the folder away"
        )
    if listed and not overwrite:
        raise InputError(
            f"{folder.path} already holds a run; use --continue to go on with it, "
            "--overwrite to replace it, or --out for another folder"
        )
    for name in (PARAMS_FILE, *file_names(config)):
        if name not in listed and os.path.lexists(folder.path / name):
            raise InputError(
                f"{folder.path / name} is not from a gpsfs run and would be overwritten; "
                "move it, or use --out for another folder"
            )


def check_can_start_again(folder: RunFolder, config: RunConfig) -> None:
    """A run with no checkpoint starts again. Refuse that if it has left more than its logs."""
    in_the_way = [name for name in file_names(config) if os.path.lexists(folder.path / name)]
    if _has_begun_statistics(folder):
        logs = log_names(config)
        in_the_way = [name for name in in_the_way if name not in logs]
    if in_the_way:
        raise InputError(
            f"{folder.path} has no checkpoint to go on from, and starting again would replace "
            f"{', '.join(in_the_way)}; {HOW_TO_START_AGAIN}"
        )


def _has_begun_statistics(folder: RunFolder) -> bool:
    """Tell whether stats.csv starts with gpsfs's header, or with as much of it as a kill left."""
    try:
        with (folder.path / STATS_FILE).open("rb") as file:
            return HEADER_START.startswith(file.read(len(HEADER_START)))
    except OSError:
        return False


def check_not_earlier(folder: RunFolder, named: Checkpoint) -> None:
    """Refuse a checkpoint that is older than the one that the folder would go on from."""
    try:
        latest = choose_checkpoint(folder, notice=lambda text: None)
    except InputError:  # all others are damaged
        return
    if latest and named.generation.number < latest.generation.number:
        raise InputError(
            f"the run has gone on to generation {latest.generation.number}; resume {folder.path} "
            f"to go on from there, or go back to generation {named.generation.number} in another "
            "folder with --out, or here with --overwrite"
        )


def generation_reached(folder: RunFolder, checkpoint: Checkpoint | None, planned: int) -> int:
    """Return the last generation that the folder has results of. A resume must get that far.

    A row of statistics past the `planned` generations is not the run's, and does not count.
    """
    reached = checkpoint.generation.number if checkpoint else 0

    result = saved_result(folder.path)
    if result:
        reached = max(reached, result.generations)

    with suppress(OSError, ValueError, LookupError, OverflowError):  # missing, empty or edited
        columns = read_stats(folder.path / STATS_FILE, subpops_too=False)
        last_logged = int(columns["generation"][-1])
        if last_logged <= planned:
            reached = max(reached, last_logged)
    return reached
