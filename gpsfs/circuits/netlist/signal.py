"""What a goal looks at: a sum of voltages and currents, over the source or over another sum."""

from typing import NamedTuple


class Term(NamedTuple):
    """One voltage or current of the electrical circuit, times `coefficient * s**power`.

    Without a `part`, it is the voltage of `high` against `low`. With an element's name, it is the
    current through that from `high` to `low`, which are its nodes. With the source's name, it is
    the current that the source delivers.
    """

    coefficient: float
    high: str
    low: str
    part: str | None = None
    power: int = 0


class Signal(NamedTuple):
    """The ratio of two sums.

    An empty denominator stands for the source's own quantity. That is its electrical voltage or
    current over s to the `Component.power`, and the terms' own powers do not allow for it.
    """

    text: str  # as the user wrote it, such as "V(low) - V(high)"
    numerator: tuple[Term, ...]
    denominator: tuple[Term, ...] = ()
    unit: str = ""  # of its magnitude, such as "Ω"; empty for a plain ratio
