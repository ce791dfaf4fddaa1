"""The keys under `app` of a search for a formula."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, model_validator

from gpsfs.config.errors import quoted
from gpsfs.config.settings import Settings, key
from gpsfs.config.values import (
    AnyCase,
    ExistingFile,
    Flag,
    OrNone,
    Percentage,
    Positive,
    Text,
    TypeName,
    Weight,
    parse_words,
)
from gpsfs.formulas.functions import FUNCTIONS

_LILGP_FUNCTIONS = ("*", "/", "+", "-", "sin", "cos", "exp", "rlog")


def _parse_functions(value: object) -> list[str]:
    """The names in the order of `FUNCTIONS`, so that how they are listed does not change a run."""
    names = {_main_name(word.lower()) for word in parse_words(value)}
    unknown = names - FUNCTIONS.keys()
    if unknown or not names:
        wrong = min(unknown, default="")  # the same one each time, or "" if none was listed
        raise ValueError(f"expected some of {' '.join(FUNCTIONS)}, not {quoted(wrong)}")
    return [name for name in FUNCTIONS if name in names]


def _main_name(word: str) -> str:
    """The name of the function of which the word is an alias, or else the word."""
    for function in FUNCTIONS.values():
        if word in function.aliases:
            return function.name
    return word


def _parse_columns(value: object) -> list[str]:
    """The distinct names. A name may hold spaces, so one string is split at commas alone."""
    pieces = value.split(",") if isinstance(value, str) else parse_words(value)
    names = [piece.strip() for piece in pieces if piece.strip()]
    return list(dict.fromkeys(names))


_Columns = Annotated[tuple[str, ...], BeforeValidator(_parse_columns), TypeName("list of columns")]
_Functions = Annotated[
    tuple[str, ...], BeforeValidator(_parse_functions), TypeName("list of names")
]


class FormulaSettings(Settings):
    """Where the rows come from, what a formula is made of, and how it is scored."""

    data: OrNone[ExistingFile] = key(
        None, "A CSV file; without one, the problem is Koza's quartic."
    )
    target: Text | None = key(None, "The column to predict.")
    inputs: _Columns | None = key(None, "The columns to predict it from; if not set, all others.")
    ignore: _Columns | None = key(None, "Columns to leave out, such as names or dates.")
    decimal: AnyCase[Literal["point", "comma"]] | None = key(
        None, "The file's decimal mark, needed only where 1,234 or 1.234 could mean two things."
    )
    holdout: Percentage = key(
        0.0, "The share of the rows that is only scored, never searched on.", lt=1
    )
    functions: _Functions = key(
        _LILGP_FUNCTIONS, f"Some of {' '.join(FUNCTIONS)}; the default ones are lil-gp's."
    )
    use_ercs: Flag = key(True, "Use constants in [-1, 1).")
    loss: AnyCase[Literal["absolute", "squared"]] = key("absolute", "What a row's error costs.")
    linear_scaling: Flag = key(False, "Score a + b * tree, with the a and b that fit best.")
    tolerance: Weight = key(1e-9, "With data: the standardized fitness that counts as solved.")
    fit_rows: Positive = key(2000, "Tuning fits constants on at most so many rows.", le=1_000_000)

    @model_validator(mode="after")
    def _check_data(self) -> Self:
        if self.data and not self.target:
            raise ValueError("app.data needs app.target, the column to predict")
        has_table_keys = any([self.target, self.inputs, self.ignore, self.holdout])
        if has_table_keys and not self.data:
            raise ValueError("app.target, .inputs, .ignore and .holdout need app.data, a CSV file")
        return self
