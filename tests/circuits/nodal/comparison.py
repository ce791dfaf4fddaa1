"""By how much the analysis of a design differs from the exact one."""

import math
import random
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.netlist.components import Law
from tests.oracles.circuits import worst_relative_gap
from tests.oracles.netlists import is_hurwitz, roots

_FREQUENCIES = 4
_CANCELLED = 1e-6  # a zero that is relatively so near to a pole does not count
_ACTIVE = (Law.OPAMP, Law.AMPLIFIER, Law.TRANSCONDUCTOR)


class RootErrors(NamedTuple):
    """The error is NaN unless the number of roots is right."""

    outcome: str  # "right", "wrong number" or "not found"
    error: float = math.nan
    are_repeated: bool = False


def response_errors(design, seed):
    """The worst relative errors of the response, and of its slopes by frequency and by values.

    The frequencies lie within a decade of the poles, and from 0.1 Hz to 1 GHz. A slope is of a
    logarithm by a logarithm, so one below 1 is compared with 1.
    """
    rng = random.Random(seed)
    sizes = np.clip([abs(pole) for pole in design.exact.poles if pole != 0] or [1e3], 6, 6e8)
    omegas = [rng.choice(sizes) * 10 ** rng.uniform(-1, 1) for _ in range(_FREQUENCIES)]
    found = design.plain.response(design.signal, np.array(omegas))

    errors = []
    for index, omega in enumerate(omegas):
        columns = slice(index, None, _FREQUENCIES)
        value, by_frequency, by_values = design.exact.response(omega, design.tuned_names[columns])
        of_value = abs(found.values[index] / value - 1)
        of_frequency = _slope_error(found.by_frequency[index], by_frequency)
        errors.append(
            (of_value, of_frequency, _slope_error(found.by_column[columns, index], by_values))
        )
    return np.nan_to_num(errors, nan=math.inf).max(axis=0)


def _slope_error(found, exact):
    return np.max(abs(found - exact) / np.maximum(abs(exact), 1), initial=0)


def pole_errors(design):
    return _root_errors(design.plain.poles, design.exact.poles)


def zero_errors(design):
    zeros = list(roots(design.exact.numerator))
    are_repeated = _has_repeats(np.array(zeros))
    for pole in roots(design.exact.denominator):
        nearest = min(zeros, key=lambda zero: abs(zero - pole), default=math.inf)
        if abs(nearest - pole) <= _CANCELLED * abs(pole):
            zeros.remove(nearest)
    errors = _root_errors(design.plain.zeros(design.signal), np.array(zeros, complex))
    return errors._replace(are_repeated=are_repeated)


def _root_errors(found, exact):
    if len(found) == 0 < len(exact):
        return RootErrors("not found")
    if len(found) != len(exact) or np.sum(found == 0) != np.sum(exact == 0):
        return RootErrors("wrong number")
    return RootErrors("right", worst_relative_gap(found, exact), _has_repeats(exact))


def _has_repeats(values):
    """Whether two that are not 0 agree to 4 digits."""
    values = values[values != 0]
    are_close = abs(np.subtract.outer(values, values)) < 1e-4 * abs(values)
    return bool(are_close.sum() > len(values))


def verdicts(design):
    """Whether it is "passive", "stable" or "unstable", and whether it "passed" or was "refused".

    An active circuit with a pole on the imaginary axis is unstable.
    """
    truth = "stable" if is_hurwitz(design.exact.characteristic) else "unstable"
    if not any(part.component.law in _ACTIVE for part in design.netlist.parts):
        truth = "passive"
    return truth, "passed" if design.passes_as_stable() else "refused"
