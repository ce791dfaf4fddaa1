"""A study against its folder: what is there, what has changed, and what is left to run."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from gpsfs.config.errors import Fault, InputError, quoted
from gpsfs.runs.execution.control import Observer
from gpsfs.runs.storage.folder import RunFolder, parameters_text
from gpsfs.runs.storage.protection import SafeWriter, remove_run
from gpsfs.runs.storage.sameness import check_unchanged
from gpsfs.study.cells import Cell, default_comparison
from gpsfs.study.collection import FORMAT, MANIFEST, Collection, from_manifest, read_manifest
from gpsfs.study.grid import Grid
from gpsfs.study.records import FAILURE, Record, fingerprint, read_record, unseeded

_CHANGED = "use --out for a new folder, or --overwrite to replace just the runs that have changed"


class Shard(NamedTuple):
    number: int = 1
    total: int = 1

    @classmethod
    def parse(cls, text: str | None) -> "Shard":
        match = re.fullmatch(
            r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", "1/1" if text is None else str(text)
        )
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise InputError(Fault(f"expected I/N with I from 1 to N, not {quoted(text)}", "shard"))
        return cls(int(match[1]), int(match[2]))

    def has(self, run: int) -> bool:
        return run % self.total == self.number - 1


class Plan:
    """Looks at the folder, and writes nothing until `settle`."""

    def __init__(self, grid: Grid, cells: list[Cell], root: Path) -> None:
        self._root = root
        self._stale: list[Path] = []
        self._faults: dict[str | None, Fault] = {}
        if (root / MANIFEST).exists():
            read_manifest(root)
        self._manifest = {
            "gpsfs_study": FORMAT,
            "title": grid.path.stem,
            "seeds": grid.seeds,
            "compare": grid.compare or default_comparison(list(grid.factors), cells),
            "at": grid.at.model_dump(exclude_none=True),
            "cells": [self._survey(cell) for cell in cells],
        }

    def collection(self) -> Collection:
        return from_manifest(self._root, self._manifest)

    def settle(self, overwrite: bool, observer: Observer) -> None:
        if self._stale and not overwrite:
            count = f"{len(self._stale):,} run(s) in {self._root} have other settings"
            raise InputError(*self._faults.values(), f"{count}; {_CHANGED}")
        for path in self._stale:
            with RunFolder(path).locked():
                remove_run(RunFolder(path), also=FAILURE)
        text = json.dumps(self._manifest, ensure_ascii=False, indent=1)
        SafeWriter(self._root, observer.notice).write({MANIFEST: text.encode()})

    def _survey(self, cell: Cell) -> dict[str, Any]:
        """Also the runs of seeds that are not asked for now, so that a folder is of one kind."""
        settings = unseeded(parameters_text(cell.config))
        # Another version, or a moved input file, can spell the same settings in another way.
        spellings = {settings}
        for record in self._existing(cell):
            try:
                if record.settings not in spellings:
                    check_unchanged(cell.config.with_seed(record.seed), record.folder)
                    spellings.add(record.settings)
            except InputError as error:
                self._stale.append(record.folder)
                self._faults = {fault.key: fault for fault in error.faults} | self._faults
        return {
            "levels": cell.levels,
            "folder": str(cell.folder),
            "settings": settings,
            "fingerprints": sorted(map(fingerprint, spellings)),
        }

    def _existing(self, cell: Cell) -> Iterator[Record]:
        records = map(read_record, sorted((self._root / cell.folder).glob("seed-*")))
        return (record for record in records if record.settings)
