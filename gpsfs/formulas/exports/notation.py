"""A formula in the usual infix notation, such as `2.5 * sin(x) + 1`."""

from collections.abc import Sequence
from typing import NamedTuple

from gpsfs.formulas.formula import Formula, FormulaInput
from gpsfs.formulas.functions import FormulaFunction, Precedence


class InfixText(NamedTuple):
    """The text of a subtree, and the precedence of its outermost operator."""

    text: str
    precedence: Precedence = Precedence.ATOM


def to_text(formula: Formula) -> str:
    """The right-hand side of the formula for people to read, with its constants rounded."""

    def leaf(value: FormulaInput | float) -> InfixText:
        if isinstance(value, FormulaInput):
            return InfixText(value.symbol)
        return InfixText(f"{value:.{formula.digits}g}")

    def call(function: FormulaFunction, *arguments: InfixText) -> InfixText:
        return function_text(function, arguments)

    text = formula.for_reading().fold(leaf, call).text
    return text.replace("+ -", "- ").replace("- -", "+ ")  # so that x + -2 reads x - 2


def function_text(function: FormulaFunction, arguments: Sequence[InfixText]) -> InfixText:
    """`a + b` for an infix operator, and `sin(a)` for any other function.

    Parentheses keep the tree's order of operations, even in `a + (b + c)`, since rounding depends
    on that order.
    """
    if function.infix is None:
        return call_text(function.name, arguments)

    left, right = arguments
    left_text = f"({left.text})" if left.precedence < function.infix else left.text
    right_text = f"({right.text})" if right.precedence <= function.infix else right.text
    return InfixText(f"{left_text} {function.name} {right_text}", function.infix)


def call_text(name: str, arguments: Sequence[InfixText]) -> InfixText:
    """`name(a, b)`."""
    listed = ", ".join(argument.text for argument in arguments)
    return InfixText(f"{name}({listed})")
