"""The rows that a regression searches on, and those that it holds out."""

import functools
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gpsfs.config.errors import Fault, InputError
from gpsfs.config.sources import file_version
from gpsfs.formulas.scoring.cases import Cases
from gpsfs.formulas.settings import FormulaSettings
from gpsfs.tables.choice import ColumnRequest
from gpsfs.tables.columns import Columns, read_columns


class Dataset(NamedTuple):
    """The data of one run. Its rows are in random order."""

    target_name: str
    input_names: list[str]
    training: Cases
    held_out: Cases | None  # only scored at the end; they never steer the search
    remarks: list[str]  # what the user should know of how the file was read

    def parts(self) -> dict[str, Cases]:
        """The training rows and any held-out ones, under the names that a run's results use."""
        if self.held_out is None:
            return {"training": self.training}
        return {"training": self.training, "holdout": self.held_out}


def load_dataset(settings: FormulaSettings, seed: int) -> Dataset:
    """Read `app.data`, and shuffle and split its rows by the seed."""
    assert settings.data is not None, "there is no table to read"
    columns = _read_once(settings.data, _request_of(settings), file_version(settings.data))
    target_name, *input_names = columns.names
    if not input_names:
        raise InputError(Fault(f"no column is left to predict {target_name!r} from", "app.data"))

    row_count = len(columns.rows)
    shuffled = np.random.default_rng(seed).permutation(row_count)
    held_out_count = int(settings.holdout * row_count)
    training = Cases.from_columns(columns.values[:, shuffled[held_out_count:]])
    held_out = None
    if held_out_count > 0:
        held_out = Cases.from_columns(columns.values[:, shuffled[:held_out_count]])
    return Dataset(target_name, input_names, training, held_out, columns.remarks)


def _request_of(settings: FormulaSettings) -> ColumnRequest:
    """The target, and then the inputs: those that are listed, or else all other columns."""
    assert settings.target is not None  # the settings take no data without a target
    listed = settings.inputs or ()
    ignored = settings.ignore or ()
    inputs = [name for name in listed if name not in ignored]
    return ColumnRequest(
        names=(settings.target, *inputs),
        takes_rest=not listed,
        ignored=ignored,
        decimal=settings.decimal,
    )


@functools.lru_cache(maxsize=8)
def _read_once(path: Path, request: ColumnRequest, version: object) -> Columns:
    """Checking a run, and each of its seeds, would otherwise read the file again.

    The `version` is only part of the cache's key, so that an edited file is read anew.
    """
    return read_columns(path, request)
