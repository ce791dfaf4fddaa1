"""The functions that a formula can be made of.

An entry of `_TABLE` has all that is known of a function, so a new function needs only a new entry.
Keep the others in their order. It is the order of a run's opcodes, on which its results and its
checkpoints depend.

Functions are protected, as Koza's are: where mathematics gives no real value, such as for a
division by 0, they give an agreed one.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from gpsfs.jit.elementary import (
    LARGEST_ANGLE,
    cosine,
    exponential,
    hyperbolic_tangent,
    logarithm,
    sine,
)
from gpsfs.jit.lanes import (
    Lanes,
    Mask,
    all_lanes,
    first_lane,
    lane_numbers,
    magnitude,
    square_root,
    sum_of_lanes,
    where,
)
from gpsfs.jit.policy import inlined

_SMALLEST_FLOAT = math.ulp(0.0)


class Precedence(IntEnum):
    """How tightly a piece of infix text holds together, from the loosest to the tightest."""

    SUM = 0
    PRODUCT = 1
    ATOM = 2  # a name, a number or a call, none of which ever needs parentheses


@dataclass(frozen=True, kw_only=True)
class FormulaFunction:
    """One function of numbers, in each of the forms in which it is computed or written."""

    name: str  # in trees, in printed formulas and in `app.functions`
    aliases: tuple[str, ...] = ()  # other names that `app.functions` takes
    arity: int  # 1 or 2
    commutative: bool = False  # these two are as in `Primitive`
    associative: bool = False
    # Compiled code that takes lanes for each argument, and gives lanes of results.
    value: Callable[..., Lanes]
    # Printed formulas have `a name b` with this precedence or, if there is none, `name(a, b)`.
    infix: Precedence | None = None
    # The exported Python calls the function by this name, or has the infix form if there is none.
    python_name: str | None = None
    # If NumPy lacks the function, the exported Python defines it as this expression of `a` and `b`.
    python_definition: str | None = None
    # Takes the `sympy` module, which is slow to import, and an expression for each argument.
    symbolic: Callable[..., Any]


@inlined
def _is_zero(a: Lanes) -> Mask:
    """The lanes that hold 0 or -0. Lanes can be compared only by `<` and `>`."""
    return magnitude(a) < _SMALLEST_FLOAT


@inlined
def _protected_power(a: Lanes, b: Lanes) -> Lanes:
    """|a| to the power of b, or 0 where a is 0."""
    power = exponential(b * logarithm(magnitude(a)))
    return where(_is_zero(a), 0.0, power)


@inlined
def _mend_huge_angles(angles: Lanes, results: Lanes, is_sine: bool) -> Lanes:
    """The results of the fast sine or cosine, with those of huge angles put right.

    The fast functions hold up to `LARGEST_ANGLE`. The few angles beyond it go to the system's slow
    functions, one by one.
    """
    is_wrong = magnitude(angles) > LARGEST_ANGLE
    if all_lanes(~is_wrong):
        return results

    is_wrong = is_wrong & (magnitude(angles) < math.inf)  # infinity rightly gives NaN
    while not all_lanes(~is_wrong):
        is_this_lane = _is_zero(lane_numbers() - first_lane(is_wrong))
        angle = sum_of_lanes(where(is_this_lane, angles, 0.0))
        result = math.sin(angle) if is_sine else math.cos(angle)
        results = where(is_this_lane, result, results)
        is_wrong = is_wrong & ~is_this_lane
    return results


_TABLE = (
    FormulaFunction(
        name="*",
        aliases=("mul",),
        arity=2,
        commutative=True,
        associative=True,
        value=inlined(lambda a, b: a * b),
        infix=Precedence.PRODUCT,
        symbolic=lambda sympy, a, b: a * b,
    ),
    FormulaFunction(
        name="/",
        aliases=("div",),
        arity=2,
        value=inlined(lambda a, b: where(_is_zero(b), 1.0, a / b)),
        infix=Precedence.PRODUCT,
        python_name="divide",
        python_definition="np.where(b == 0, 1.0, np.divide(a, b))",
        symbolic=lambda sympy, a, b: sympy.S.One if b.is_zero else a / b,
    ),
    FormulaFunction(
        name="+",
        aliases=("add",),
        arity=2,
        commutative=True,
        associative=True,
        value=inlined(lambda a, b: a + b),
        infix=Precedence.SUM,
        symbolic=lambda sympy, a, b: a + b,
    ),
    FormulaFunction(
        name="-",
        aliases=("sub",),
        arity=2,
        value=inlined(lambda a, b: a - b),
        infix=Precedence.SUM,
        symbolic=lambda sympy, a, b: a - b,
    ),
    FormulaFunction(
        name="sin",
        arity=1,
        value=inlined(lambda a: _mend_huge_angles(a, sine(a), is_sine=True)),
        python_name="np.sin",
        symbolic=lambda sympy, a: sympy.sin(a),
    ),
    FormulaFunction(
        name="cos",
        arity=1,
        value=inlined(lambda a: _mend_huge_angles(a, cosine(a), is_sine=False)),
        python_name="np.cos",
        symbolic=lambda sympy, a: sympy.cos(a),
    ),
    FormulaFunction(
        name="exp",
        arity=1,
        value=exponential,
        python_name="np.exp",
        symbolic=lambda sympy, a: sympy.exp(a),
    ),
    FormulaFunction(
        name="rlog",
        aliases=("log", "ln"),
        arity=1,
        value=inlined(lambda a: where(_is_zero(a), 0.0, logarithm(magnitude(a)))),
        python_name="rlog",
        python_definition="np.where(a == 0, 0.0, np.log(np.abs(a)))",
        symbolic=lambda sympy, a: sympy.S.Zero if a.is_zero else sympy.log(abs(a)),
    ),
    FormulaFunction(
        name="sqrt",
        arity=1,
        value=inlined(lambda a: square_root(magnitude(a))),
        python_name="sqrt",
        python_definition="np.sqrt(np.abs(a))",
        symbolic=lambda sympy, a: sympy.sqrt(abs(a)),
    ),
    FormulaFunction(
        name="square",
        arity=1,
        value=inlined(lambda a: a * a),
        python_name="np.square",
        symbolic=lambda sympy, a: a**2,
    ),
    FormulaFunction(
        name="abs",
        arity=1,
        value=magnitude,
        python_name="np.abs",
        symbolic=lambda sympy, a: abs(a),
    ),
    FormulaFunction(
        name="tanh",
        arity=1,
        value=hyperbolic_tangent,
        python_name="np.tanh",
        symbolic=lambda sympy, a: sympy.tanh(a),
    ),
    FormulaFunction(
        name="pow",
        aliases=("^",),
        arity=2,
        value=_protected_power,
        python_name="power",
        python_definition="np.where(a == 0, 0.0, np.exp(b * np.log(np.abs(a))))",
        symbolic=lambda sympy, a, b: sympy.S.Zero if a.is_zero else abs(a) ** b,
    ),
)

FUNCTIONS = {function.name: function for function in _TABLE}
