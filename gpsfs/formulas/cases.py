"""The rows that a regression searches on, and those that it holds out."""

import functools
import keyword
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gpsfs.config.errors import Fault, InputError
from gpsfs.config.sources import file_version
from gpsfs.formulas.datafile import Columns, Wanted, read_columns
from gpsfs.formulas.interpreter import FUNCTIONS, in_lanes
from gpsfs.formulas.settings import RegressionSettings
from gpsfs.jit.policy import Array

# Names that trees, or the exported Python, give another meaning.
_RESERVED = {
    *FUNCTIONS,
    "constant",
    "np",
    "divide",
    "power",
    "formula",
    "predict",
    "inf",
    "infinity",
    "nan",
}


class Cases(NamedTuple):
    """Padded to whole lanes."""

    inputs: Array  # [input, row]
    targets: Array
    rows: int

    @classmethod
    def of(cls, table: Array) -> "Cases":
        """From columns of which the first is the target."""
        padded = in_lanes(table)
        return cls(padded[1:], padded[0], table.shape[1])

    def first(self, rows: int) -> "Cases":
        if rows >= self.rows:
            return self
        return Cases.of(np.vstack([self.targets[:rows], self.inputs[:, :rows]]))


class Data(NamedTuple):
    names: list[str]  # the target's, and then the inputs'
    training: Cases
    held_out: Cases | None
    remarks: list[str]


def load_data(settings: RegressionSettings, seed: int) -> Data:
    rng = np.random.default_rng(seed)
    if not settings.data or not settings.target:
        x = rng.uniform(-1, 1, settings.fitness_cases)
        return Data(
            ["y", "X"], Cases.of(np.array([x * x * x * x + x * x * x + x * x + x, x])), None, []
        )
    inputs = tuple(name for name in settings.inputs or () if name not in (settings.ignore or ()))
    wanted = Wanted(
        (settings.target, *inputs), not settings.inputs, settings.ignore or (), settings.decimal
    )
    names, table, _, remarks = _read(settings.data, wanted, file_version(settings.data))
    if len(names) == 1:
        raise InputError(Fault(f"no column is left to predict {names[0]!r} from", "app.data"))
    held_out, training = np.split(
        rng.permutation(table.shape[1]), [int(settings.holdout * table.shape[1])]
    )
    return Data(
        names,
        Cases.of(table[:, training]),
        Cases.of(table[:, held_out]) if len(held_out) else None,
        remarks,
    )


@functools.lru_cache(maxsize=8)
def _read(path: Path, wanted: Wanted, version: object) -> Columns:
    """Checking a run, and each of its seeds, would otherwise read the file again."""
    return read_columns(path, wanted)


def symbols_for(columns: Sequence[str]) -> list[str]:
    """A distinct name for each column that is good in trees and in Python."""
    symbols: dict[str, None] = {}
    for column in columns:
        letters = (
            each if f"_{each}".isidentifier() else " "
            for each in unicodedata.normalize("NFKC", column)
        )
        symbol = "_".join("".join(letters).split()).strip("_") or "x"
        symbol = symbol if symbol.isidentifier() else f"x_{symbol}"
        while symbol in symbols or symbol.lower() in _RESERVED or keyword.iskeyword(symbol):
            symbol += "_"
        symbols[symbol] = None
    return list(symbols)
