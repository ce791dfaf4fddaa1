"""What a run's folder says of it, whether the run is finished or not."""

import re
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import xxhash

from gpsfs.runs.storage.folder import PARAMS, RunFolder
from gpsfs.runs.storage.result import Result, finished_result

FAILURE = "failure.txt"
_SEED = re.compile(r"^random_seed: (\d+)\n", re.MULTILINE)


class Status(StrEnum):
    FINISHED = "finished"
    UNFINISHED = "unfinished"
    FAILED = "failed"
    WAITING = "waiting"
    CHANGED = "changed"  # made under other settings than its study's


class Record(NamedTuple):
    folder: Path
    seed: int
    status: Status
    settings: str = ""  # params.yaml without the seed, but with the hashes of the input files
    result: Result | None = None  # if it is finished
    failure: str = ""


def read_record(folder: Path, seed: int = 0) -> Record:
    """`seed` stands in where the run has not yet written its own."""
    record = Record(folder, seed, Status.WAITING)
    if RunFolder(folder).has_parameters():
        text = (folder / PARAMS).read_text("utf-8", errors="replace")
        found = _SEED.search(text)
        record = Record(folder, int(found[1]) if found else seed, Status.UNFINISHED, unseeded(text))
        if result := finished_result(folder):
            return record._replace(status=Status.FINISHED, result=result)
    with suppress(OSError):
        failure = (folder / FAILURE).read_text("utf-8", errors="replace").strip()
        return record._replace(status=Status.FAILED, failure=failure)
    return record


def unseeded(parameters: str) -> str:
    return _SEED.sub("", parameters)


def fingerprint(settings: str) -> str:
    return xxhash.xxh3_64_hexdigest(settings.encode())
