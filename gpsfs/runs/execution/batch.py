"""Planning run jobs: a single one, or a *batch*, which runs one configuration under many seeds."""

import os
import re
from collections.abc import Iterable
from enum import Enum
from functools import partial
from pathlib import Path

from gpsfs.config.errors import Fault, InputError, quoted, raise_faults
from gpsfs.runs.configuration.config import RunConfig
from gpsfs.runs.execution.in_folder import start
from gpsfs.runs.execution.pool import RunJob
from gpsfs.runs.execution.resuming import continue_run
from gpsfs.runs.storage.folder import RunFolder, default_folder, seed_folder
from gpsfs.runs.storage.refusals import check_new_run
from gpsfs.runs.storage.same_run import check_unchanged

MAX_SEEDS = 100_000
MAX_WORKERS = 1024

# Such as `4` or `1-30`. Eighteen digits always fit into 64 bits.
_SEED_RANGE = re.compile(r"\s*(?P<first>[0-9]{1,18})\s*(?:-\s*(?P<last>[0-9]{1,18})\s*)?")
_NEW_OR_EXTEND = "use --out or --overwrite for a new run, or `gpsfs resume -p` to extend one"


class IfExists(Enum):
    """What to do with a folder that holds a run."""

    REFUSE = "refuse"
    CONTINUE = "continue"
    OVERWRITE = "overwrite"


def parse_seeds(seeds: str | int | Iterable[int]) -> list[int]:
    """Return the seeds in a text such as `1-30` or `1,4,9`, or in a list: in order, each once."""
    text = str(seeds) if isinstance(seeds, str | int) else ",".join(map(str, seeds))
    found: list[int] = []
    for part in text.split(","):
        seed_range = _parse_seed_range(part)
        if not seed_range:
            raise InputError(Fault(f"expected such as 1-30 or 1,4,9, not {quoted(text)}", "seeds"))
        if len(found) + len(seed_range) > MAX_SEEDS:
            raise InputError(Fault(f"there can be at most {MAX_SEEDS:,}", "seeds"))
        found += seed_range
    return list(dict.fromkeys(found))


def _parse_seed_range(text: str) -> range:
    """Return the seeds of `4` or `1-30`. Any other text, and `30-1`, give an empty range."""
    match = _SEED_RANGE.fullmatch(text)
    if match is None:
        return range(0)
    first = int(match["first"])
    last = int(match["last"]) if match["last"] else first
    return range(first, last + 1)


def count_workers(asked: int | None) -> int:
    """Return how many cores to use: those `asked` for, or else all that SLURM grants, or all.

    It is never more than this process may use, since further workers would only slow the others.
    """
    from loky import cpu_count

    if asked is None:
        granted = os.environ.get("SLURM_CPUS_PER_TASK", "")
        asked = max(int(granted), 1) if granted.isdecimal() else MAX_WORKERS
    elif not 1 <= asked <= MAX_WORKERS:
        raise InputError(Fault(f"must be from 1 to {MAX_WORKERS}, not {asked}", "workers"))
    return min(asked, int(cpu_count()))


def plan_job(config: RunConfig, folder: Path | None, if_exists: IfExists) -> RunJob:
    """Return the job of one run, or refuse at once a folder that the job would refuse."""
    if folder is None:
        folder = seed_folder(default_folder(config), config.settings.random_seed)

    if if_exists is IfExists.CONTINUE:
        try:
            check_unchanged(config, folder)
        except InputError as error:
            raise InputError(*error.faults, _NEW_OR_EXTEND) from None
        return RunJob(folder, partial(continue_run, config, folder))

    overwrite = if_exists is IfExists.OVERWRITE
    check_new_run(RunFolder(folder), config, overwrite)
    return RunJob(folder, partial(start, config, folder, overwrite=overwrite))


def plan_batch(
    config: RunConfig, seeds: list[int], parent: Path | None, if_exists: IfExists
) -> list[RunJob]:
    """Return a job for each seed, in a folder under `parent`, or refuse with all their faults."""
    if parent is None:
        parent = default_folder(config)

    jobs = []
    faults = []
    for seed in seeds:
        try:
            jobs.append(plan_job(config.with_seed(seed), seed_folder(parent, seed), if_exists))
        except InputError as error:
            faults += error.faults
    raise_faults(faults)
    return jobs
