"""A filter's mask, and how far a response strays from it at any frequency."""

import math
from itertools import combinations
from typing import Annotated, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, model_validator

from gpsfs.circuits.bondgraph.response import DECIBELS, Circuit, feature_width, gain
from gpsfs.config.settings import Settings, key, required
from gpsfs.config.values import Numbered, Real, Shown, parse_quantity
from gpsfs.jit.lanes import WIDTH, lane_numbers, least, root, where
from gpsfs.jit.policy import Array, inlined

MAX_BANDS = 100
BAND = np.dtype([(name, "f8") for name in ("start", "end", "floor", "ceiling")])  # in rad/s and dB
_NEARLY_DC = 1e-15  # Hz; where a band that starts at 0 is swept from


def _parse_hertz(value: object) -> float:
    text = str(value).strip()
    return parse_quantity(text[:-2] if text.lower().endswith("hz") else text)


_Hertz = Annotated[float, BeforeValidator(_parse_hertz), Shown("number")]
_Decibels = Annotated[Real, BeforeValidator(lambda text: str(text).lower().removesuffix("db"))]


class Band(Settings):
    start: _Hertz = required("Where band N starts, in Hz.", alias="from", ge=0)
    end: _Hertz = required("Where it ends.", alias="to", gt=1e-20, le=1e20)
    min_db: _Decibels | None = key(
        None, "The least gain in it, as output over source.", ge=-500, le=500
    )
    max_db: _Decibels | None = key(None, "The greatest gain in it.", ge=-500, le=500)

    def row(self) -> tuple[float, float, float, float]:
        floor, ceiling = (
            sign * math.inf if db is None else db
            for sign, db in ((-1, self.min_db), (1, self.max_db))
        )
        return (
            math.tau * (self.start or _NEARLY_DC * min(self.end, 1)),
            math.tau * self.end,
            floor,
            ceiling,
        )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.start > self.end:
            raise ValueError(f"it starts at {self.start:g} Hz, above its end at {self.end:g} Hz")
        if self.min_db is None and self.max_db is None:
            raise ValueError("it needs min_db, max_db or both")
        if self.row()[2] >= self.row()[3]:
            raise ValueError("min_db must be below max_db")
        return self


def _check_bands(bands: dict[int, Band]) -> dict[int, Band]:
    if not 0 < len(bands) <= MAX_BANDS:
        raise ValueError(f"there must be from 1 to {MAX_BANDS} bands")
    for (first, a), (second, b) in combinations(bands.items(), 2):
        if max(a.start, b.start) <= min(a.end, b.end) and max(a.row()[2], b.row()[2]) >= min(
            a.row()[3], b.row()[3]
        ):
            where_ = f"{max(a.start, b.start):g} Hz"
            raise ValueError(
                f"bands {first} and {second} contradict each other at {where_}; leave a gap"
            )
    return bands


Bands = Annotated[Numbered[Band], AfterValidator(_check_bands)]


@inlined
def _worst_violation(circuit: Circuit, band: Array) -> float:
    """In dB, or 0 if the band is met.

    The sweep slows down near poles and zeros, and where the response is close to the worst so far,
    until a curve that can bend no faster than they allow has no room to hide a violation.
    """
    omega, worst, spacing = band[0].start, 0.0, 0.01 * band[0].start
    bending = 2 * DECIBELS * circuit.shape.terms  # times 1 / width^2, a bound on the curvature
    while True:
        points = lane_numbers() * spacing + omega
        points = where(points < band[0].end, points, band[0].end)
        decibels = gain(circuit, points)
        slack = where(
            decibels - band[0].floor < band[0].ceiling - decibels,
            decibels - band[0].floor,
            band[0].ceiling - decibels,
        )
        worst = max(worst, -least(slack))
        room = root((slack + worst + 1e-7 + 1e-4 * worst) * (4 / bending))
        allowed = max(
            least(where(room < 0.3, room, 0.3) * feature_width(circuit, points)), 1e-10 * omega
        )
        if spacing <= allowed:
            omega += (WIDTH - 1) * spacing
            if omega >= band[0].end:
                return worst
            spacing = min(0.8 * allowed, 4 * spacing)
        else:
            spacing = max(0.8 * allowed, spacing / 16)


@inlined
def check_mask(circuit: Circuit, bands: Array, violations: Array) -> tuple[float, int]:
    """Fill in each band's violation, and return the worst and the number of bands that are met."""
    worst, hits = 0.0, 0
    for index in range(len(bands)):
        violations[index] = _worst_violation(circuit, bands[index:])
        worst, hits = max(worst, violations[index]), hits + (violations[index] == 0)
    return worst, hits
