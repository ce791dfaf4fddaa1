"""The formats of `gpsfs export` that need nothing but the formula."""

from collections.abc import Callable

from gpsfs.formulas.exports.diagram import to_dot, to_svg
from gpsfs.formulas.exports.python import to_python
from gpsfs.formulas.formula import Formula


# SymPy is slow to import, so only these two formats do that, when they are used.
def _to_sympy(formula: Formula) -> str:
    from gpsfs.formulas.exports.algebra import to_sympy

    return to_sympy(formula)


def _to_latex(formula: Formula) -> str:
    from gpsfs.formulas.exports.algebra import to_latex

    return to_latex(formula)


FORMULA_WRITERS: dict[str, Callable[[Formula], str]] = {
    "python": to_python,
    "sympy": _to_sympy,
    "latex": _to_latex,
    "dot": to_dot,
    "svg": to_svg,
}
