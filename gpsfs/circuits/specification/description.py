"""A goal in a few words for a table, and the terms in which its results are shown."""

from gpsfs.circuits.goals.goal import Measure, Scale
from gpsfs.circuits.goals.targets import show_eigenvalue
from gpsfs.circuits.netlist.quantities import show_quantity
from gpsfs.circuits.netlist.signal import Signal
from gpsfs.circuits.specification.amounts import Amount
from gpsfs.circuits.specification.settings import GoalSettings
from gpsfs.circuits.specification.wanted_values import is_in_decibels, parse_target, tolerance_of

_MOST_ROOTS_SHOWN = 3
_LONGEST_FUNCTION_SHOWN = 30


def scale_of(goal: GoalSettings, signal: Signal, domain: str) -> Scale:
    """How the goal's results are shown."""
    quantity = goal.quantity
    if quantity.unit == "%":
        return Scale(quantity.name, "%", factor=100)
    if quantity.decibels_per_decade and _is_shown_in_decibels(goal, signal, domain):
        return Scale(quantity.name, "dB")
    return Scale(
        quantity.name, _own_unit(goal, signal), quantity.sign, quantity.decibels_per_decade
    )


def _is_shown_in_decibels(goal: GoalSettings, signal: Signal, domain: str) -> bool:
    if goal.min_db or goal.max_db or goal.within_db:
        return True
    stated = goal.min or goal.max or ([goal.within] if goal.within else [])
    if stated:
        return stated[0].unit == "dB"
    # An aim has no unit to go by. Only in electronics is a gain usually given in dB.
    return goal.quantity.name == "gain" and domain == "electrical" and not signal.unit


def _own_unit(goal: GoalSettings, signal: Signal) -> str:
    quantity = goal.quantity
    if quantity.measure == Measure.RMS or quantity.decibels_per_decade == 10:
        return ""  # the signal's times √Hz, or its square, would say little
    return quantity.unit or signal.unit


def describe(goal: GoalSettings, signal: Signal) -> tuple[str, str]:
    """What a valid goal measures and what it wants: "gain of V(out), at 1 kHz" and "≥ -3 dB"."""
    return _subject(goal, signal), _wanted(goal, signal)


def _subject(goal: GoalSettings, signal: Signal) -> str:
    quantity = goal.quantity
    if quantity.measure == Measure.POLES:
        return quantity.name
    subject = f"{quantity.name} of {signal.text}"
    if quantity.measure == Measure.SETTLING:
        return f"{subject}, to {_shown(tolerance_of(goal), '%')}"
    if goal.at:
        return f"{subject}, at {_frequency(goal.at)}"
    if goal.start and goal.end:
        return f"{subject}, {_frequency(goal.start)} to {_frequency(goal.end)}"
    if goal.start:
        return f"{subject}, from {_frequency(goal.start)}"
    if goal.end:
        return f"{subject}, up to {_frequency(goal.end)}"
    return subject


def _wanted(goal: GoalSettings, signal: Signal) -> str:
    if goal.aim:
        return goal.aim
    if roots := goal.poles or goal.zeros:
        others = ", and any others" if goal.other_poles else ""
        return f"{_roots(roots)} within {_shown(tolerance_of(goal), '%')}{others}"

    least = _limit(goal, signal, "min") or _limit(goal, signal, "min_db")
    greatest = _limit(goal, signal, "max") or _limit(goal, signal, "max_db")
    level = ", at any level" if goal.any_level else ""
    if least and greatest:
        return f"≥ {least}, ≤ {greatest}{level}"
    if least or greatest:
        return f"≥ {least}" if least else f"≤ {greatest}"

    within = goal.within or goal.within_db
    assert within is not None
    distance = _amount(goal, signal, within, "within" if goal.within else "within_db")
    if goal.curve:
        return f"{goal.curve.name} ± {distance}{level}"
    if goal.target is not None:
        return f"{_target(goal, signal, goal.target)} ± {distance}{level}"
    if goal.any_level:
        return f"flat ± {distance}"
    return f"0 dB ± {distance}" if distance.endswith("dB") else f"1 ± {distance}"


def _limit(goal: GoalSettings, signal: Signal, key: str) -> str:
    amounts = getattr(goal, key) or ()
    return " sloping to ".join(_amount(goal, signal, amount, key) for amount in amounts)


def _target(goal: GoalSettings, signal: Signal, text: str) -> str:
    target = parse_target(text, goal.quantity)
    if isinstance(target, Amount):
        return _amount(goal, signal, target, "target")
    return " ".join(text.split()) if len(text) <= _LONGEST_FUNCTION_SHOWN else "the target"


def _roots(roots: tuple[complex, ...]) -> str:
    shown = [
        f"{root.real:.6g}±{root.imag:.6g}j" if root.imag else show_eigenvalue(root)
        for root in roots
        if root.imag >= 0
    ]
    return ", ".join(shown) if len(shown) <= _MOST_ROOTS_SHOWN else f"{len(roots)} targets"


def _amount(goal: GoalSettings, signal: Signal, amount: Amount, key: str) -> str:
    if amount.unit != "%" and is_in_decibels(amount, key, goal.quantity):
        return _shown(amount.value, "dB")
    return _shown(amount.value, amount.unit or _own_unit(goal, signal))


def _frequency(frequency: Amount) -> str:
    return _shown(frequency.value, frequency.unit or "Hz")


def _shown(value: float, unit: str) -> str:
    """Four digits would turn a limit of -6.1206 dB into another, so those in dB have more."""
    if unit == "%":
        return f"{100 * value:g}%"
    if unit == "°":
        return f"{value:g}°"
    if unit == "dB":
        return f"{value:g} dB"
    return show_quantity(value, unit)
