"""One configuration under one seed or many."""

import os
import re
from collections.abc import Iterable
from enum import Enum
from functools import partial
from pathlib import Path

from gpsfs.config.errors import Fault, InputError, quoted, refuse
from gpsfs.runs.configuration.config import RunConfig
from gpsfs.runs.execution.in_folder import start
from gpsfs.runs.execution.pool import Job
from gpsfs.runs.execution.resuming import continue_run
from gpsfs.runs.storage.folder import RunFolder, default_folder, seed_folder
from gpsfs.runs.storage.protection import check_new_run
from gpsfs.runs.storage.sameness import check_unchanged

MAX_SEEDS = 100_000
MAX_WORKERS = 1024
_NEW_OR_EXTEND = "use --out or --overwrite for a new run, or `gpsfs resume -p` to extend one"


class IfExists(Enum):
    """What to do with a folder that holds a run."""

    REFUSE = "refuse"
    CONTINUE = "continue"
    OVERWRITE = "overwrite"


def parse_seeds(seeds: str | int | Iterable[int]) -> list[int]:
    """Seeds such as `1-30` or `1,4,9`, each once."""
    text = str(seeds) if isinstance(seeds, str | int) else ",".join(map(str, seeds))
    found: list[int] = []
    for part in text.split(","):
        match = re.fullmatch(r"\s*([0-9]{1,18})\s*(?:-\s*([0-9]{1,18})\s*)?", part)
        span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
        if not span:
            raise InputError(Fault(f"expected such as 1-30 or 1,4,9, not {quoted(text)}", "seeds"))
        if len(found) + len(span) > MAX_SEEDS:
            raise InputError(Fault(f"there can be at most {MAX_SEEDS:,}", "seeds"))
        found += span
    return list(dict.fromkeys(found))


def count_workers(asked: int | None) -> int:
    """By default the cores that this process may use, and that SLURM has granted.

    More than it may use would only get in each other's way.
    """
    from loky import cpu_count

    if asked is None:
        granted = os.environ.get("SLURM_CPUS_PER_TASK", "")
        asked = max(int(granted), 1) if granted.isdecimal() else MAX_WORKERS
    elif not 1 <= asked <= MAX_WORKERS:
        raise InputError(Fault(f"must be from 1 to {MAX_WORKERS}, not {asked}", "workers"))
    return min(asked, int(cpu_count()))


def plan_job(config: RunConfig, folder: Path | None, if_exists: IfExists) -> Job:
    """Refuses now a folder that the job would refuse."""
    folder = folder or seed_folder(default_folder(config), config.settings.random_seed)
    if if_exists is IfExists.CONTINUE:
        try:
            check_unchanged(config, folder)
        except InputError as error:
            raise InputError(*error.faults, _NEW_OR_EXTEND) from None
        return Job(folder, partial(continue_run, config, folder))
    check_new_run(RunFolder(folder), config, if_exists is IfExists.OVERWRITE)
    return Job(folder, partial(start, config, folder, if_exists is IfExists.OVERWRITE))


def plan_batch(
    config: RunConfig, seeds: list[int], parent: Path | None, if_exists: IfExists
) -> list[Job]:
    jobs, faults = [], []
    for seed in seeds:
        try:
            folder = seed_folder(parent or default_folder(config), seed)
            jobs.append(plan_job(config.with_seed(seed), folder, if_exists))
        except InputError as error:
            faults += error.faults
    refuse(faults)
    return jobs
