"""The value of a limit, a target or a tolerance, checked against what its goal measures."""

import math
from contextlib import suppress

from gpsfs.circuits.goals.goal import Measure
from gpsfs.circuits.netlist.signal import Signal
from gpsfs.circuits.specification.amounts import Amount, parse_amount
from gpsfs.circuits.specification.measures import Quantity
from gpsfs.circuits.specification.settings import GoalSettings, refusal
from gpsfs.circuits.specification.transfer_function import (
    TransferFunction,
    parse_transfer_function,
)
from gpsfs.config.errors import quoted

_MOST_DECIBELS = 500
_DEFAULT_TOLERANCES = {Measure.SETTLING: 0.02, Measure.POLES: 0.01, Measure.ZEROS: 0.01}


def check_unit(amount: Amount, key: str, quantity: Quantity, signal: Signal) -> None:
    """Refuse a unit that doesn't fit the key. None at all always fits."""
    if key.endswith("_db"):
        units = ["dB"]
    else:
        units = [quantity.unit or signal.unit or "%"]
        if quantity.decibels_per_decade:
            units.append("dB")
        if quantity.measure == Measure.FINAL:
            units.append("V")  # after a step of 1 V
    if amount.unit and amount.unit not in units:
        expected = " or ".join(units)
        raise refusal(
            f"expected a plain number or one in {expected}, not {quoted(amount.text)}", key
        )


def is_in_decibels(amount: Amount, key: str, quantity: Quantity) -> bool:
    """Whether the amount says so itself, or its key does, or its quantity has no other unit."""
    return key.endswith("_db") or "dB" in (amount.unit, quantity.unit)


def in_measure_unit(amount: Amount, key: str, quantity: Quantity, signal: Signal) -> float:
    """A limit or a target in the unit of the quantity's `Measure`."""
    check_unit(amount, key, quantity, signal)
    value = amount.value
    if is_in_decibels(amount, key, quantity):
        if abs(value) > _MOST_DECIBELS:
            raise refusal(f"must be from -{_MOST_DECIBELS} to {_MOST_DECIBELS} dB", key)
        if quantity.sign < 0 and value < 0:
            raise refusal("a return loss is positive: an S11 of -20 dB is one of 20 dB", key)
        return quantity.sign * value

    if quantity.measure == Measure.OVERSHOOT:
        return _share(amount, key)
    is_duration = quantity.measure in (Measure.RISE, Measure.SETTLING)
    if value <= 0 and is_duration:
        raise refusal("must be above 0", key)
    if not quantity.decibels_per_decade:
        return value
    if value <= 0:
        raise refusal("a magnitude must be above 0; if this is in dB, write dB after it", key)
    return quantity.decibels_per_decade * math.log10(value)


def tolerance_of(goal: GoalSettings) -> float:
    """The share that `within` gives for settling, poles and zeros, and 0 for other measures."""
    default = _DEFAULT_TOLERANCES.get(goal.quantity.measure)
    if default is None:
        return 0.0
    if goal.within is None:
        return default
    if goal.within.unit not in ("", "%") or not 0 < _share(goal.within, "within") < 1:
        cause = f"expected a share between 0 and 100%, not {quoted(goal.within.text)}"
        raise refusal(cause, "within")
    return goal.within.value


def _share(amount: Amount, key: str) -> float:
    if amount.value < 0:
        raise refusal("must be at least 0", key)
    if amount.value >= 1 and not amount.unit:
        cause = f"{amount.text} would be {100 * amount.value:g}%; write it with a % sign"
        raise refusal(cause, key)
    return amount.value


def parse_target(text: str, quantity: Quantity) -> Amount | TransferFunction:
    """A target as a number, if it is one or works out to one, and else as a function of s."""
    with suppress(ValueError):
        amount = parse_amount(text)
        if amount.unit != "s" or quantity.unit == "s":  # for a gain, 2s is a differentiator
            return amount

    try:
        function = parse_transfer_function(text)
    except ValueError as error:
        raise refusal(str(error), "target") from None
    if len(function.roots) == 0 or function.factor == 0:
        return Amount(text, function.factor, "")
    if not quantity.is_swept or quantity.sign < 0:
        raise refusal(f"the {quantity.name} takes a number, and no function of s", "target")
    return function
