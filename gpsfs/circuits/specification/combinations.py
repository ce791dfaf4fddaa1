"""Which keys of a goal go together. None is ignored: one that has no meaning is refused."""

from gpsfs.circuits.goals.goal import Measure
from gpsfs.circuits.specification.settings import GoalSettings, refusal

_FLOORS = ("min", "min_db")
_CEILINGS = ("max", "max_db")
_LIMITS = (*_FLOORS, *_CEILINGS)
_TARGETS = ("target", "curve")
_DEVIATIONS = ("within", "within_db")

# No key of the first group goes with one of the second, for this reason.
_RIVALS = (
    (("at",), ("from", "to"), "a goal has one frequency or a band"),
    (("min_db",), ("min",), "both set the least value"),
    (("max_db",), ("max",), "both set the greatest value"),
    (("curve",), ("target",), "both say what is wanted"),
    (("within_db",), ("within",), "both say how close is enough"),
    (_LIMITS, _TARGETS, "limits lie around a target by within; others need a goal of their own"),
    ((*_LIMITS, *_TARGETS, "any_level"), ("aim",), "limits need a goal of their own"),
    (("any_level",), ("at",), "at one frequency, any level would meet the goal"),
)
# For settling, `within` says what counts as settled, and so is no limit.
_RIVALS_OF_DEVIATIONS = (
    (_DEVIATIONS, _LIMITS, "a goal has limits, or a distance from a target"),
    (_DEVIATIONS, ("aim",), "limits need a goal of their own"),
)
_ONLY_LOWEST = (Measure.RMS, Measure.OVERSHOOT, Measure.RISE, Measure.SETTLING)


def check_combination(goal: GoalSettings) -> None:
    """Refuse a goal that has a key too many or too few."""
    given = goal.given_keys()
    quantity = goal.quantity
    for key in given:
        if key != "measure" and key not in quantity.keys:
            takes = ", ".join(quantity.keys)
            raise refusal(f"has no meaning for the {quantity.name}, whose keys are {takes}", key)

    _check_rivals(given, quantity.measure)
    if quantity.measure in (Measure.POLES, Measure.ZEROS):
        if quantity.name not in given:
            raise refusal(f"it needs {quantity.name}, a list such as [-0.1±5j, -3]")
    elif goal.aim is None:
        _check_limits(goal, given)
    elif goal.aim == "highest" and quantity.measure in _ONLY_LOWEST:
        raise refusal(f"the {quantity.name} has no highest value; it can be lowest", "aim")


def _check_rivals(given: list[str], measure: Measure) -> None:
    rivals = _RIVALS if measure == Measure.SETTLING else _RIVALS + _RIVALS_OF_DEVIATIONS
    for keys, others, reason in rivals:
        key = _first_given(keys, given)
        other = _first_given(others, given)
        if key and other:
            raise refusal(f"can't go with {other}: {reason}", key)


def _check_limits(goal: GoalSettings, given: list[str]) -> None:
    """Refuse a goal that doesn't say enough of what is wanted."""
    quantity = goal.quantity
    target = _first_given(_TARGETS, given)
    deviation = None if quantity.measure == Measure.SETTLING else _first_given(_DEVIATIONS, given)

    if target and not deviation:
        choices = " or ".join(key for key in _DEVIATIONS if key in quantity.keys)
        raise refusal(f"needs {choices}, to say how close is enough", target)

    has_natural_level = quantity.measure == Measure.GAIN and not quantity.unit  # of 0 dB
    if deviation and not (target or goal.any_level or has_natural_level):
        choices = " or ".join(key for key in (*_TARGETS, "any_level") if key in quantity.keys)
        raise refusal(f"needs {choices}, to say what the {quantity.name} is close to", deviation)

    if not deviation and not _first_given(_LIMITS, given):
        choices = ", ".join(key for key in (*_LIMITS, *_TARGETS, "aim") if key in quantity.keys)
        raise refusal(f"it doesn't say what {quantity.name} is wanted; give one of {choices}")

    has_both_limits = _first_given(_FLOORS, given) and _first_given(_CEILINGS, given)
    if goal.any_level and not (deviation or has_both_limits):
        raise refusal("with a limit on one side only, any level would meet the goal", "any_level")


def _first_given(keys: tuple[str, ...], given: list[str]) -> str | None:
    return next((key for key in keys if key in given), None)
