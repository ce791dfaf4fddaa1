"""Runs in groups of equal settings: those that `study.json` lists, or all in a tree of folders."""

import json
import os
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from gpsfs.config.errors import InputError
from gpsfs.runs.storage.folder import PARAMS, input_hashes, seed_folder
from gpsfs.study.grid import Budget, find_factor
from gpsfs.study.records import Record, Status, fingerprint, read_record

MANIFEST, FORMAT = "study.json", 1


class Group(NamedTuple):
    levels: dict[str, str]
    settings: str
    records: list[Record]


class Collection(NamedTuple):
    title: str
    root: Path
    groups: list[Group]
    compare: str | None
    at: Budget

    @property
    def factors(self) -> list[str]:
        return list(self.groups[0].levels)

    @property
    def records(self) -> list[Record]:
        return [record for group in self.groups for record in group.records]

    def comparing(
        self, factor: str | None, generation: int | None, evaluations: int | None
    ) -> "Collection":
        """With whichever of these is given in place of its own."""
        asked = {"generation": generation, "evaluations": evaluations}
        at = self.at.model_copy(update={name: n for name, n in asked.items() if n is not None})
        return self._replace(
            compare=find_factor(factor, self.factors) if factor else self.compare, at=at
        )

    def tally(self) -> str:
        counts = Counter(record.status for record in self.records)
        listed = ", ".join(f"{counts[status]:,} {status}" for status in Status if counts[status])
        return f"{counts.total():,} run{'s' * (counts.total() != 1)}: {listed}"


def collect(root: Path) -> Collection:
    if not root.is_dir():
        raise InputError(f"there is no folder {root}")
    return from_manifest(root, read_manifest(root)) if (root / MANIFEST).exists() else _search(root)


def read_manifest(root: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((root / MANIFEST).read_bytes())
        if manifest["gpsfs_study"] > FORMAT:
            raise InputError(
                f"{root} has format {manifest['gpsfs_study']}, and needs a newer gpsfs"
            )
    except (ValueError, KeyError, TypeError, RecursionError):
        cause = "is damaged, or is not from gpsfs; move it away, and `gpsfs study` writes it anew"
        raise InputError(f"{root / MANIFEST} {cause}") from None
    return manifest


def from_manifest(root: Path, manifest: dict[str, Any]) -> Collection:
    groups = []
    for cell in manifest["cells"]:
        records = [_in_cell(root, cell, seed) for seed in manifest["seeds"]]
        groups.append(Group(cell["levels"], cell["settings"], records))
    return Collection(
        manifest["title"], root, groups, manifest["compare"], Budget(**manifest["at"])
    )


def _in_cell(root: Path, cell: dict[str, Any], seed: int) -> Record:
    """A run that was extended or replaced by hand stays out of the statistics."""
    record = read_record(seed_folder(root / cell["folder"], seed), seed)
    is_other = record.settings and fingerprint(record.settings) not in cell["fingerprints"]
    is_changed = is_other or record.seed != seed
    return Record(record.folder, seed, Status.CHANGED) if is_changed else record


def _search(root: Path) -> Collection:
    """A group is the runs in one folder that differ only in their seeds."""
    found: dict[tuple[Path, str], list[Record]] = {}
    for file in sorted(root.rglob(PARAMS)):
        if (record := read_record(file.parent)).settings:
            found.setdefault((file.parent.parent, record.settings), []).append(record)
    if not found:
        raise InputError(f"there is no run in or under {root}")
    title, names, problems, groups = root.resolve().name, Counter[str](), dict[str, str](), []
    for records in found.values():
        records.sort(key=lambda record: record.seed)
        home = Path(os.path.commonpath([record.folder for record in records]) or ".")
        home = home.parent if home != root and home.name.startswith("seed-") else home
        name = _numbered(title if home == root else home.relative_to(root).as_posix(), names)
        problem = _problem(records[0])
        if (task := repr(problem)) not in problems:
            problems[task] = _numbered(Path(problem[0]).name, names, "problem:")
        levels = {"problem": problems[task], "group": name} if len(found) > 1 else {}
        groups.append(Group(levels, records[0].settings, records))
    return Collection(title, root, groups, "group" if len(found) > 1 else None, Budget())


def _problem(record: Record) -> tuple[str, object]:
    try:
        settings = yaml.safe_load(record.settings)
        return str(settings.get("app", {}).get("data") or settings["problem"]), (
            settings.get("app"),
            input_hashes(record.settings),
        )
    except (yaml.YAMLError, KeyError, TypeError, AttributeError):
        raise InputError(f"{record.folder / PARAMS} is damaged") from None


def _numbered(name: str, used: Counter[str], kind: str = "") -> str:
    used[kind + name] += 1
    return name if used[kind + name] == 1 else f"{name} ({used[kind + name]})"
