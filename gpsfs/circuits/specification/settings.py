"""The keys of one item of `app.goals`. Each is checked alone here, and with the others later."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator

from gpsfs.circuits.goals.goal import MAX_GOALS
from gpsfs.circuits.goals.targets import Targets, ZeroTargets
from gpsfs.circuits.specification.amounts import Deviation, Frequency, Limit
from gpsfs.circuits.specification.measures import QUANTITIES, Quantity, parse_measure
from gpsfs.config.errors import Fault, InputError
from gpsfs.config.settings import Settings, key
from gpsfs.config.values import AnyCase, ExistingFile, Flag, Numbered, Text, TypeName


def _number_as_text(value: object) -> object:
    return str(value) if isinstance(value, int | float) else value


_Expression = Annotated[Text, BeforeValidator(_number_as_text)]
_MeasureName = Annotated[str, BeforeValidator(parse_measure), TypeName(", ".join(QUANTITIES))]


class GoalSettings(Settings):
    """No key has a default here, so that one which doesn't apply can be told from one not set."""

    of: _Expression | None = key(
        None, "The signal of goal N, such as V(low) - V(high); by default the node out."
    )
    measure: _MeasureName | None = key(None, "What is measured of it; by default its gain.")
    start: Frequency | None = key(
        None, "Where its band starts, in Hz unless it says rad/s.", alias="from"
    )
    end: Frequency | None = key(None, "Where its band ends.", alias="to")
    at: Frequency | None = key(None, "A single frequency, in place of a band.")
    min: Limit | None = key(
        None, "The least value in the measure's own unit, or a pair for a slope across the band."
    )
    max: Limit | None = key(None, "The greatest value, likewise.")
    min_db: Limit | None = key(None, "The least value in dB, or a pair for a slope.")
    max_db: Limit | None = key(None, "The greatest value in dB, likewise.")
    target: _Expression | None = key(
        None, "The wanted value, or a transfer function such as 1 / (1 + 75e-6*s)."
    )
    curve: ExistingFile | None = key(None, "A CSV file of frequencies and the wanted values.")
    within: Deviation | None = key(
        None,
        "How far the value may be from what is wanted, in its own unit or in %; "
        "by default 2% for settling, and 1% for poles and zeros.",
    )
    within_db: Deviation | None = key(
        None, "How many dB the gain may be from the target or the curve, or else from 0 dB."
    )
    any_level: Flag | None = key(
        None, "Whether only the shape counts, at any gain or with any constant delay."
    )
    aim: AnyCase[Literal["lowest", "highest"]] | None = key(
        None, "Asks for the lowest peak or the highest trough, in place of limits."
    )
    poles: Targets | None = key(None, "The circuit's poles in rad/s, such as -0.1±5j, -3.")
    zeros: ZeroTargets | None = key(None, "Zeros that the signal must have, in rad/s.")
    other_poles: Flag | None = key(None, "Whether there may be poles besides those listed.")

    @property
    def quantity(self) -> Quantity:
        """What is measured. A list of poles or zeros says so by itself."""
        if self.measure is not None:
            return QUANTITIES[self.measure]
        if self.poles is not None:
            return QUANTITIES["poles"]
        if self.zeros is not None:
            return QUANTITIES["zeros"]
        return QUANTITIES["gain"]

    def given_keys(self) -> list[str]:
        """The keys that are set, as they are written. A flag that is off counts as not set."""
        fields = type(self).model_fields
        names = [name for name, value in self if value is not None and value is not False]
        return [fields[name].alias or name for name in names]


def refusal(cause: str, key: str | None = None) -> InputError:
    """The error for a goal, or for one of its keys. `resolve_goals` adds which goal it is."""
    return InputError(Fault(cause, key))


def _check_count(goals: dict[int, GoalSettings]) -> dict[int, GoalSettings]:
    if not 0 < len(goals) <= MAX_GOALS:
        raise ValueError(f"there must be from 1 to {MAX_GOALS} goals")
    return goals


Goals = Annotated[Numbered[GoalSettings], AfterValidator(_check_count)]
