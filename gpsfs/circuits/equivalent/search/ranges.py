"""The values that an element may take, which follow from the measured frequencies and moduli."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.equivalent.measurements.points import Points
from gpsfs.circuits.equivalent.model.elements import ElementKind, Shape

# An element that is so much smaller or larger than the data at every frequency has no effect.
_LOG_MODULUS_MARGIN = math.log(1e6)
_LOG_TIME_MARGIN = math.log(1e3)
_USUAL_EXPONENTS = (0.6, 1.0)


class Range(NamedTuple):
    """Of a constant: its bounds, and the part within them where random trees draw it."""

    lower: float
    upper: float
    low: float
    high: float

    def within(self, lower: float, upper: float) -> "Range":
        """The range with other bounds."""
        low, high = np.clip([self.low, self.high], lower, upper).tolist()
        return Range(lower, upper, low, high)


class Extent(NamedTuple):
    """The least and the greatest logarithms of the measurements."""

    log_omegas: tuple[float, float]
    log_moduli: tuple[float, float]

    @classmethod
    def of(cls, all_points: Sequence[Points]) -> "Extent":
        """The extent that holds all these."""
        omegas = np.log(np.concatenate([points.omegas for points in all_points]))
        moduli = np.log(np.concatenate([points.moduli for points in all_points]))
        return cls((omegas.min(), omegas.max()), (moduli.min(), moduli.max()))

    def range_of(self, kind: ElementKind, shape: Shape) -> Range:
        """The range of an element's size, if `shape` is NONE, or else of its shape."""
        if shape == Shape.EXPONENT:
            return Range(0.0, 1.0, *_USUAL_EXPONENTS)
        if shape == Shape.TIME:
            shortest = -self.log_omegas[1]
            longest = -self.log_omegas[0]
            return Range(shortest - _LOG_TIME_MARGIN, longest + _LOG_TIME_MARGIN, shortest, longest)

        slopes = [0.0, -1.0] if kind.shape == Shape.EXPONENT else [kind.slope]
        sizes = [
            kind.power * (log_modulus - slope * log_omega)
            for log_modulus in self.log_moduli
            for log_omega in self.log_omegas
            for slope in slopes
        ]
        low = float(min(sizes))
        high = float(max(sizes))
        return Range(low - _LOG_MODULUS_MARGIN, high + _LOG_MODULUS_MARGIN, low, high)
