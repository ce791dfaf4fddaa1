"""The preferred values of IEC 60063."""

import math

_E24 = (
    10,
    11,
    12,
    13,
    15,
    16,
    18,
    20,
    22,
    24,
    27,
    30,
    33,
    36,
    39,
    43,
    47,
    51,
    56,
    62,
    68,
    75,
    82,
    91,
)


def _geometric(steps: int) -> tuple[int, ...]:
    return tuple(round(100 * 10 ** (step / steps)) for step in range(steps))


SERIES = {
    "E6": _E24[::4],
    "E12": _E24[::2],
    "E24": _E24,
    "E48": _geometric(48),
    "E96": _geometric(96),
    # The standard has 920 where its formula gives 919.
    "E192": tuple(920 if digits == 919 else digits for digits in _geometric(192)),
}


def preferred_values(series: str, low: float, high: float) -> list[float]:
    decades = range(math.floor(math.log10(low)) - 3, math.ceil(math.log10(high)))
    values = (float(f"{digits}e{decade}") for decade in decades for digits in SERIES[series])
    return [value for value in values if low <= value <= high]
