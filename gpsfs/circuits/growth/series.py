"""The preferred values of IEC 60063, in which resistors, capacitors and inductors are sold."""

import math

# The coarse series are older than the formula of the finer ones, and depart from it.
_E12 = (10, 12, 15, 18, 22, 27, 33, 39, 47, 56, 68, 82)
_BETWEEN_E12 = (11, 13, 16, 20, 24, 30, 36, 43, 51, 62, 75, 91)
_MOST_DIGITS = 3


def _geometric(steps: int) -> tuple[int, ...]:
    """A decade in so many steps of equal ratio, to three digits."""
    return tuple(round(100 * 10 ** (step / steps)) for step in range(steps))


# The digits of the values in one decade.
SERIES = {
    "E6": _E12[::2],
    "E12": _E12,
    "E24": tuple(sorted(_E12 + _BETWEEN_E12)),
    "E48": _geometric(48),
    "E96": _geometric(96),
    # The standard has 920 where its formula gives 919.
    "E192": tuple(920 if digits == 919 else digits for digits in _geometric(192)),
}


def preferred_values(series: str, low: float, high: float) -> list[float]:
    """The values of a series such as "E12" from `low` to `high`, in rising order."""
    lowest_power = math.floor(math.log10(low)) - _MOST_DIGITS
    highest_power = math.ceil(math.log10(high))
    values = []
    for power in range(lowest_power, highest_power):
        for digits in SERIES[series]:
            value = float(f"{digits}e{power}")  # the very float that a user's `4.7n` is read as
            if low <= value <= high:
                values.append(value)
    return values
