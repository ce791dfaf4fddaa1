"""One goal of a design, checked and in the units of the analysis. It knows nothing of GP."""

import math
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.netlist.signal import Signal
from gpsfs.jit.policy import Array, inlined

MAX_GOALS = 100

# A goal's limits at one frequency in rad/s. A limit that is not set is infinite, at every knot.
# Between knots they are linear in the logarithm of the frequency, and beyond the last ones level.
KNOT = np.dtype([("omega", "f8"), ("floor", "f8"), ("ceiling", "f8")])


class Measure(IntEnum):
    """What is measured of a signal. The comments give the unit of its limits and its results."""

    # At each frequency of a band.
    GAIN = 0  # dB
    PHASE = 1  # degrees; whole turns from the middle of the limits don't count
    DELAY = 2  # seconds: the group delay
    # Over a band: the root of the integral of the squared gain over the frequency in Hz.
    RMS = 3  # dB
    # Of the response to a unit step.
    FINAL = 4  # the signal's own unit
    OVERSHOOT = 5  # a share of the final value
    RISE = 6  # seconds from 10% to 90% of the final value
    SETTLING = 7  # seconds until it stays within `Goal.tolerance` of the final value
    # Their result is the worst relative miss of a target, as `misses.py` defines it.
    POLES = 8
    ZEROS = 9


@inlined
def is_at_each_frequency(measure: int) -> bool:
    """Whether the measure is gain, phase or delay."""
    return Measure.GAIN <= measure <= Measure.DELAY


@inlined
def has_band(measure: int) -> bool:
    """Whether it is one of those, or rms."""
    return Measure.GAIN <= measure <= Measure.RMS


@inlined
def is_of_step(measure: int) -> bool:
    """Whether it is taken from the step response."""
    return Measure.FINAL <= measure <= Measure.SETTLING


class Aim(IntEnum):
    """Whether a goal has limits, or asks for a best value. A design has at most one such goal."""

    WITHIN = 0
    LOWEST = 1  # in a band, that is of the peak
    HIGHEST = -1  # and this is of the trough


class Scale(NamedTuple):
    """How a measure is shown: in the terms in which the user has stated the goal."""

    name: str  # such as "gain", "return loss" or "rise time"
    unit: str  # such as "dB", "Ω", "s" or "%"
    factor: float = 1.0  # such as 100 for a percentage, or -1 for a return loss
    decibels_per_decade: float = 0.0  # 20 or 10 where dB are shown as a magnitude or as a power

    def own(self, value: float) -> float:
        """A value in the unit of its `Measure`, in the user's terms."""
        if self.decibels_per_decade:
            return float(np.power(10.0, value / self.decibels_per_decade))
        return self.factor * value


@dataclass(frozen=True, eq=False)
class Goal:
    """A goal that is not measured at each frequency has a single knot."""

    number: int  # in `app.goals`
    signal: Signal
    measure: Measure
    scale: Scale
    knots: Array  # of KNOT, by rising frequency, all above 0
    # How far beyond a limit counts as a violation of 1, so that unlike goals can be weighed.
    violation_unit: float = 1.0
    start: float = 0.0  # of its band, in rad/s; equal to the end for a single frequency
    end: float = math.inf  # it is infinite only for RMS, or with an aim
    aim: Aim = Aim.WITHIN  # a goal with an aim has no limits
    has_measured_knots: bool = False  # whether they are a file's rows, so that each is a corner
    has_free_level: bool = False  # whether both limits may move by one amount; for GAIN and DELAY
    tolerance: float = 0.0  # a share: the band of SETTLING, or the miss allowed of POLES and ZEROS
    targets: tuple[complex, ...] = ()  # of POLES and ZEROS in rad/s, with conjugates
    allows_others: bool = True  # whether there may be further poles or zeros
    subject: str = ""  # for a table, such as "gain of V(out), 100 kHz to 7.3 MHz"
    wanted: str = ""  # such as "≥ -6.52 dB"
