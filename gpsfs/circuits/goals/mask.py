"""A filter's mask: bands of frequencies, each with a floor for the gain, a ceiling, or both."""

import math
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from gpsfs.config.settings import Settings, key, required
from gpsfs.config.values import Numbered, Real, TypeName, parse_quantity

MAX_BANDS = 100


def _parse_hertz(value: object) -> float:
    text = str(value).strip()
    if text.lower().endswith("hz"):
        text = text[: -len("hz")]
    return parse_quantity(text)


def _without_db(value: object) -> str:
    return str(value).lower().removesuffix("db")


_Hertz = Annotated[float, BeforeValidator(_parse_hertz), TypeName("number")]
_Decibels = Annotated[Real, BeforeValidator(_without_db)]


class Band(Settings):
    """The keys of one item of `app.bands`."""

    start: _Hertz = required("Where band N starts, in Hz.", alias="from", ge=0)
    end: _Hertz = required("Where it ends.", alias="to", gt=1e-20, le=1e20)
    min_db: _Decibels | None = key(
        None, "The least gain in it, as output over source.", ge=-500, le=500
    )
    max_db: _Decibels | None = key(None, "The greatest gain in it.", ge=-500, le=500)

    def floor(self) -> float:
        """The least gain in dB, which is minus infinity if it is not set."""
        return -math.inf if self.min_db is None else self.min_db

    def ceiling(self) -> float:
        """The greatest gain in dB, which is infinity if it is not set."""
        return math.inf if self.max_db is None else self.max_db

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.start > self.end:
            raise ValueError(f"it starts at {self.start:g} Hz, above its end at {self.end:g} Hz")
        if self.min_db is None and self.max_db is None:
            raise ValueError("it needs min_db, max_db or both")
        if self.floor() >= self.ceiling():
            raise ValueError("min_db must be below max_db")
        return self


def _check_bands(bands: dict[int, Band]) -> dict[int, Band]:
    if not 0 < len(bands) <= MAX_BANDS:
        raise ValueError(f"there must be from 1 to {MAX_BANDS} bands")
    return bands


Bands = Annotated[Numbered[Band], AfterValidator(_check_bands)]
