"""A formula drawn as a tree, with its offset and slope as nodes like any other."""

from gpsfs.formulas.formula import Formula, FormulaInput
from gpsfs.formulas.functions import FormulaFunction
from gpsfs.gp.sexpr import Listing, diagram_of
from gpsfs.presentation import drawing


def to_dot(formula: Formula) -> str:
    """The tree in the language of Graphviz."""
    return drawing.to_dot(_diagram(formula))


def to_svg(formula: Formula) -> str:
    """The tree as an SVG picture."""
    return drawing.to_svg(_diagram(formula))


def _diagram(formula: Formula) -> drawing.Diagram:
    def leaf(value: FormulaInput | float) -> str:
        return value.symbol if isinstance(value, FormulaInput) else repr(value)

    def call(function: FormulaFunction, *arguments: str) -> str:
        return f"({function.name} {' '.join(arguments)})"

    s_expression = formula.for_reading().fold(leaf, call)
    return diagram_of(Listing([formula.target], [s_expression]))
