"""A formula simplified by SymPy for reading, as SymPy's own text or as LaTeX.

Its functions are not protected as in the search, so it is undefined where it divides by 0.
"""

import builtins
import keyword
from typing import Any, TypeAlias

import sympy
from sympy.printing.str import StrPrinter

from gpsfs.config.errors import InputError
from gpsfs.formulas.formula import LARGEST_ROUNDED, Formula, FormulaInput, round_to_digits
from gpsfs.formulas.functions import FormulaFunction
from gpsfs.presentation.latex import can_typeset, latex_symbol

SympyExpression: TypeAlias = Any

_CAVEAT = "simplified for reading, with rounded constants and no protection at 0"
_TOO_LARGE = "the formula is too large to simplify; use --format python, or --size"
_MOST_NODES = 1000
# Multiplying out can give very many terms, above all in squares of squares.
_MOST_NODES_TO_EXPAND = 60
_MOST_SQUARES_TO_EXPAND = 3
_SMALL_INTEGER = 1000  # a whole number below it is shown as 2, and not as 2.0


def to_sympy(formula: Formula) -> str:
    """One line that `sympy.sympify` reads."""
    expression = _simplified(formula, formula.fine_digits())
    return f"{_SympifyPrinter().doprint(expression)}  # {_CAVEAT}\n"


def to_latex(formula: Formula) -> str:
    """An equation for LaTeX's math mode, below some lines of comment.

    A name in a script that LaTeX lacks becomes a numbered letter, which a comment explains.
    """
    expression = _simplified(formula, formula.digits)
    symbols = sorted(expression.free_symbols, key=lambda symbol: symbol.name)

    latex_names = {}
    explanations: list[str] = []
    for name in [formula.target] + [symbol.name for symbol in symbols]:
        if can_typeset(name):
            latex_names[name] = latex_symbol(name)
        else:
            number = len(explanations) + 1
            latex_names[name] = rf"\mathsf{{v}}_{{{number}}}"
            explanations.append(f"{latex_names[name]} is {name!r}")

    symbol_names = {symbol: latex_names[symbol.name] for symbol in symbols}
    right_side = sympy.latex(expression, symbol_names=symbol_names, mul_symbol="dot")
    comments = "".join(f"% {comment}\n" for comment in [_CAVEAT, *explanations])
    return f"{comments}{latex_names[formula.target]} = {right_side}\n"


def _simplified(formula: Formula, digits: int) -> SympyExpression:
    """The formula as it stands or multiplied out, whichever is shorter, with rounded constants."""
    nodes = len(formula.tree.split(" "))
    if nodes > _MOST_NODES:
        raise InputError(_TOO_LARGE)
    squares = formula.tree.count("square")

    try:
        expression = formula.for_reading().fold(_leaf, _call)
        forms = [expression]
        if nodes <= _MOST_NODES_TO_EXPAND and squares <= _MOST_SQUARES_TO_EXPAND:
            forms.append(sympy.expand(expression, power_exp=False, log=False))
        rounded_forms = [_with_rounded_constants(form, digits) for form in forms]
        return min(rounded_forms, key=sympy.count_ops)
    except (RecursionError, OverflowError):
        raise InputError(_TOO_LARGE) from None


def _leaf(value: FormulaInput | float) -> SympyExpression:
    """A column that was positive in every row is taken to be so, which spares absolute values."""
    if not isinstance(value, FormulaInput):
        return sympy.Float(value)
    positive = True if value.is_positive else None  # to SymPy, False means "never positive"
    return sympy.Symbol(value.column, real=True, positive=positive)


def _call(function: FormulaFunction, *arguments: SympyExpression) -> SympyExpression:
    """A function's call in SymPy's form, where a huge constant overflows as a float would.

    SymPy has no largest number, and would go on to compute `exp` of such a constant in full.
    """
    result = function.symbolic(sympy, *arguments)
    if result.is_Float and abs(result) > LARGEST_ROUNDED:
        return sympy.oo
    return result


def _with_rounded_constants(expression: SympyExpression, digits: int) -> SympyExpression:
    replacements = {}
    for constant in expression.atoms(sympy.Float):
        value = round_to_digits(float(constant), digits)
        if value.is_integer() and abs(value) < _SMALL_INTEGER:
            replacements[constant] = sympy.Integer(int(value))
        else:
            replacements[constant] = sympy.Float(value, digits)
    return expression.xreplace(replacements)


class _SympifyPrinter(StrPrinter):  # type: ignore[misc]
    """Prints text that `sympy.sympify` reads back, whatever the columns are named."""

    def _print_Symbol(self, symbol: SympyExpression) -> str:
        """A bare `N`, `E` or `flow rate` would not be read back as a symbol."""
        name: str = symbol.name
        is_taken = hasattr(sympy, name) or hasattr(builtins, name) or keyword.iskeyword(name)
        if name.isascii() and name.isidentifier() and not is_taken:
            return name
        return f"Symbol({name!r})"
