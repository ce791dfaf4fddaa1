"""The keys of the regression problem."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, model_validator

from gpsfs.config.errors import quoted
from gpsfs.config.settings import Settings, key
from gpsfs.config.values import (
    Choice,
    File,
    Flag,
    OrNone,
    Percentage,
    Positive,
    Real,
    Shown,
    Text,
    Weight,
    words,
)
from gpsfs.formulas.interpreter import FUNCTIONS

_OTHER_NAMES = {
    "log": "rlog",
    "ln": "rlog",
    "add": "+",
    "sub": "-",
    "mul": "*",
    "div": "/",
    "^": "pow",
}


def _parse_functions(value: object) -> list[str]:
    """In one order, so that the way they are listed does not change a run."""
    names = {_OTHER_NAMES.get(word.lower(), word.lower()) for word in words(value)}
    if unknown := sorted(names - FUNCTIONS.keys()) or [""] * (not names):
        raise ValueError(f"expected some of {' '.join(FUNCTIONS)}, not {quoted(unknown[0])}")
    return [name for name in FUNCTIONS if name in names]


def _parse_columns(value: object) -> list[str]:
    """A name may hold spaces, so one string is split at commas alone."""
    names = value.split(",") if isinstance(value, str) else words(value)
    return list(dict.fromkeys(name.strip() for name in names if name.strip()))


_Columns = Annotated[tuple[str, ...], BeforeValidator(_parse_columns), Shown("list of columns")]
_Functions = Annotated[tuple[str, ...], BeforeValidator(_parse_functions), Shown("list of names")]


class RegressionSettings(Settings):
    data: OrNone[File] = key(None, "A CSV file; without one, the problem is Koza's quartic.")
    target: Text | None = key(None, "The column to predict.")
    inputs: _Columns | None = key(None, "The columns to predict it from; if not set, all others.")
    ignore: _Columns | None = key(None, "Columns to leave out, such as names or dates.")
    decimal: Choice[Literal["point", "comma"]] | None = key(
        None, "The file's decimal mark, needed only where 1,234 or 1.234 could mean two things."
    )
    holdout: Percentage = key(
        0.0, "The share of the rows that is only scored, never searched on.", lt=1
    )
    functions: _Functions = key(
        tuple(FUNCTIONS)[:8], f"Some of {' '.join(FUNCTIONS)}; the default ones are lil-gp's."
    )
    use_ercs: Flag = key(True, "Use constants in [-1, 1).")
    loss: Choice[Literal["absolute", "squared"]] = key("absolute", "What a row's error costs.")
    linear_scaling: Flag = key(False, "Score a + b * tree, with the a and b that fit best.")
    tolerance: Weight = key(1e-9, "With data: the standardized fitness that counts as solved.")
    fit_rows: Positive = key(2000, "Tuning fits constants on at most so many rows.", le=1_000_000)
    fitness_cases: Positive = key(
        20, "For the quartic: how many points the seed draws.", le=50_000_000
    )
    value_cutoff: Real = key(
        1e15, "For the quartic: the cap on each case's error, and the error of NaN.", gt=0
    )

    @model_validator(mode="after")
    def _check_data(self) -> Self:
        if self.data and not self.target:
            raise ValueError("app.data needs app.target, the column to predict")
        if not self.data and (self.target or self.inputs or self.ignore or self.holdout):
            raise ValueError("app.target, .inputs, .ignore and .holdout need app.data, a CSV file")
        return self
