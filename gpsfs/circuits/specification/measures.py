"""What `measure` can name. Several of these quantities are the same `Measure` in other terms."""

import re
from typing import NamedTuple

from gpsfs.circuits.goals.goal import Measure
from gpsfs.config.errors import quoted


class Quantity(NamedTuple):
    """One value of `measure`."""

    name: str  # in a summary
    measure: Measure
    unit: str  # of `min`, `max` and `target`; "" if it is the signal's own
    keys: tuple[str, ...]  # that it takes, besides `measure`
    decibels_per_decade: float = 0.0  # if its own unit is a magnitude or a power
    sign: float = 1.0  # -1 if it falls as its `Measure` rises

    @property
    def is_swept(self) -> bool:
        """Whether it has a value at each frequency."""
        return self.measure in (Measure.GAIN, Measure.PHASE, Measure.DELAY)


_SWEPT = ("of", "from", "to", "at", "min", "max", "target", "curve", "within")
_IN_DECIBELS = ("min_db", "max_db")
_MAGNITUDE = (*_SWEPT, "within_db", "any_level", "aim")

QUANTITIES = {
    "gain": Quantity("gain", Measure.GAIN, "", (*_MAGNITUDE, *_IN_DECIBELS), 20),
    "power": Quantity("power gain", Measure.GAIN, "", (*_MAGNITUDE, *_IN_DECIBELS), 10),
    "return_loss": Quantity(
        "return loss", Measure.GAIN, "dB", (*_SWEPT, *_IN_DECIBELS, "within_db", "aim"), sign=-1
    ),
    "impedance": Quantity("impedance", Measure.GAIN, "Ω", _MAGNITUDE, 20),
    "phase": Quantity("phase", Measure.PHASE, "°", _SWEPT),
    "delay": Quantity("group delay", Measure.DELAY, "s", (*_SWEPT, "any_level", "aim")),
    "rms": Quantity(
        "rms", Measure.RMS, "", ("of", "from", "to", "min", "max", *_IN_DECIBELS, "aim"), 20
    ),
    "final": Quantity("final value", Measure.FINAL, "", ("of", "min", "max", "target", "within")),
    "overshoot": Quantity("overshoot", Measure.OVERSHOOT, "%", ("of", "max", "aim")),
    "rise": Quantity("rise time", Measure.RISE, "s", ("of", "min", "max", "aim")),
    "settling": Quantity("settling time", Measure.SETTLING, "s", ("of", "max", "within", "aim")),
    "poles": Quantity("poles", Measure.POLES, "%", ("poles", "within", "other_poles")),
    "zeros": Quantity("zeros", Measure.ZEROS, "%", ("of", "zeros", "within")),
}

_OTHER_SPELLINGS = {
    "magnitude": "gain",
    "power_gain": "power",
    "input_impedance": "impedance",
    "group_delay": "delay",
    "root_mean_square": "rms",
    "final_value": "final",
    "rise_time": "rise",
    "settling_time": "settling",
}
_SPELLINGS = {
    spelling.replace("_", ""): word
    for spelling, word in ({word: word for word in QUANTITIES} | _OTHER_SPELLINGS).items()
}


def parse_measure(value: object) -> str:
    """Return the key of `QUANTITIES` that a word such as `Group delay` stands for."""
    spelling = re.sub(r"[\s_-]", "", str(value).lower())
    if spelling not in _SPELLINGS:
        raise ValueError(f"expected one of {', '.join(QUANTITIES)}, not {quoted(value)}")
    return _SPELLINGS[spelling]
