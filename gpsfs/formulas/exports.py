"""A formula's export formats. SymPy is imported on use."""

import pkgutil

from gpsfs.formulas.formula import Formula

FORMATS = {
    "python": "notation:to_python",
    "sympy": "algebra:to_sympy",
    "latex": "algebra:to_latex",
    "dot": "notation:to_dot",
    "svg": "notation:to_svg",
}


def export_formula(name: str, formula: Formula) -> str:
    return str(pkgutil.resolve_name(f"gpsfs.formulas.{FORMATS[name]}")(formula))
