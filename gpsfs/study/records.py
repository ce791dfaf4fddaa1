"""What a run's folder says of it, whether the run is finished or not."""

import re
from collections.abc import Container
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import xxhash

from gpsfs.runs.storage.folder import PARAMS_FILE, RunFolder
from gpsfs.runs.storage.result import Result, finished_result

FAILURE_FILE = "failure.txt"
_SEED_LINE = re.compile(r"^random_seed: (?P<seed>\d+)\n", re.MULTILINE)


class RunStatus(StrEnum):
    """How far a run has come. A count of runs by status lists them in this order."""

    FINISHED = "finished"
    UNFINISHED = "unfinished"  # under way, or stopped before its end
    FAILED = "failed"
    WAITING = "waiting"  # not yet begun
    CHANGED = "changed"  # made under other settings than its study's


class RunRecord(NamedTuple):
    """One run as its folder had it when it was read. A run that is waiting has no folder yet."""

    folder: Path
    seed: int
    status: RunStatus
    # The text of params.yaml without the seed, but with the hashes of the input files. It is
    # empty if the run has not written that file.
    settings: str = ""
    result: Result | None = None  # if it is finished
    failure: str = ""  # the error's message, if it has failed
    needs_extending: bool = False  # it still has a smaller budget than its study asks for


def read_record(folder: Path, seed: int = 0, smaller_budgets: Container[str] = ()) -> RunRecord:
    """Read a run's folder, which need not exist.

    `seed` stands in where the run has not yet written its own. A run whose `settings_hash` is
    among the `smaller_budgets` is not finished, whatever result it has.
    """
    settings = ""
    status = RunStatus.WAITING
    needs_extending = False

    if RunFolder(folder).has_parameters():
        parameters = (folder / PARAMS_FILE).read_text("utf-8", errors="replace")
        settings = without_seed(parameters)
        status = RunStatus.UNFINISHED
        if seed_line := _SEED_LINE.search(parameters):
            seed = int(seed_line["seed"])
        needs_extending = settings_hash(settings) in smaller_budgets
        result = None if needs_extending else finished_result(folder)
        if result:
            return RunRecord(folder, seed, RunStatus.FINISHED, settings, result)

    try:
        failure = (folder / FAILURE_FILE).read_text("utf-8", errors="replace")
    except OSError:
        return RunRecord(folder, seed, status, settings, needs_extending=needs_extending)
    return RunRecord(
        folder, seed, RunStatus.FAILED, settings, None, failure.strip(), needs_extending
    )


def without_seed(parameters: str) -> str:
    """The text of a params.yaml without its seed, which is the same for all runs of a group."""
    return _SEED_LINE.sub("", parameters)


def settings_hash(settings: str) -> str:
    """A short hash of a record's `settings`, by which `study.json` knows its runs."""
    return xxhash.xxh3_64_hexdigest(settings.encode())
