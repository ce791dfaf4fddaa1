"""`study.json`: the combinations and seeds that a study was last asked for.

With it, `gpsfs report` needs no study file, and knows of the runs that have not yet begun.
"""

import json
from pathlib import Path
from typing import NotRequired, TypedDict

from gpsfs.config.errors import InputError
from gpsfs.runs.storage.folder import seed_folder
from gpsfs.study.combinations import Levels
from gpsfs.study.groups import RunCollection, RunGroup
from gpsfs.study.records import RunRecord, RunStatus, read_record, settings_hash
from gpsfs.study.study_file import ComparisonTimes

MANIFEST_FILE = "study.json"
MANIFEST_FORMAT = 1


class ListedCombination(TypedDict):
    """A combination as `study.json` has it."""

    levels: Levels
    folder: str  # within the study's
    settings: str  # the text of its runs' params.yaml, without the seed
    # The `settings_hash` of each text that means these settings. They are not hashes of code.
    fingerprints: list[str]
    # The same for each text that differs only by a smaller budget, and whose runs are to go on.
    smaller_budgets: NotRequired[list[str]]


class Manifest(TypedDict):
    """The content of `study.json`."""

    gpsfs_study: int  # the number of the format
    title: str
    seeds: list[int]
    compare: str | None
    at: dict[str, int]  # those of the `ComparisonTimes` that are set
    scores: NotRequired[list[str]]
    cells: list[ListedCombination]  # the file's word for combinations


def read_manifest(root: Path) -> Manifest:
    """The `study.json` in a folder. One that is damaged, or too new, is an InputError."""
    path = root / MANIFEST_FILE
    try:
        manifest: Manifest = json.loads(path.read_bytes())
        is_too_new = manifest["gpsfs_study"] > MANIFEST_FORMAT
        if not is_too_new:  # a later format may have other keys
            _check_keys(manifest)
    except (ValueError, KeyError, TypeError, RecursionError):
        cause = "is damaged, or is not from gpsfs; move it away, and `gpsfs study` writes it anew"
        raise InputError(f"{path} {cause}") from None
    if is_too_new:
        raise InputError(f"{root} has format {manifest['gpsfs_study']}, and needs a newer gpsfs")
    return manifest


def _check_keys(manifest: Manifest) -> None:
    """Raise a KeyError if the manifest, or one of its combinations, lacks a key."""
    missing = Manifest.__required_keys__.difference(manifest)
    for combination in manifest["cells"]:
        missing |= ListedCombination.__required_keys__.difference(combination)
    if missing:
        raise KeyError(*missing)


def read_listed_runs(root: Path, manifest: Manifest) -> RunCollection:
    """The runs that a manifest lists, as they are in the study's folder `root` at this moment."""
    groups = []
    for combination in manifest["cells"]:
        records = [_read_listed_run(root, combination, seed) for seed in manifest["seeds"]]
        groups.append(RunGroup(combination["levels"], combination["settings"], records))
    at = ComparisonTimes(**manifest["at"])
    scores = manifest.get("scores", [])
    return RunCollection(manifest["title"], root, groups, manifest["compare"], at, scores)


def _read_listed_run(root: Path, combination: ListedCombination, seed: int) -> RunRecord:
    """A run's record. If the user has extended or replaced the run, it is `CHANGED`.

    Such a record has no result, so no statistic counts it.
    """
    smaller_budgets = combination.get("smaller_budgets", [])
    record = read_record(seed_folder(root / combination["folder"], seed), seed, smaller_budgets)
    if not record.settings:  # the run has not begun
        return record
    has_its_settings = settings_hash(record.settings) in combination["fingerprints"]
    if record.seed == seed and (has_its_settings or record.needs_extending):
        return record
    return RunRecord(record.folder, seed, RunStatus.CHANGED)
