"""What a column holds, from its name: `-Im(Z)/kOhm`, `Z'' (Ω)` or `freq_hz`."""

import re
from enum import Enum
from typing import NamedTuple

from gpsfs.circuits.equivalent.measurements.units import Dimension, has_unit, without_units
from gpsfs.config.errors import quoted


class Content(Enum):
    """What a column can hold. Each value is the pattern of its name, without units and signs."""

    FREQUENCY = r"f|(angular)?freq.*|fr[ée]quence|omega|ω|w"
    TIME = r"t|tp|time.*|(pulse)?(width|duration|time)(tp?)?"
    REAL = r"z?'?(rs?|re|real(teil)?|prime|resistance)z?'?|z(s?'|1)"
    IMAGINARY = (
        r"z?('')?(xs?|im|img|imag(inary|inärteil)?|doubleprime|reactance)z?('')?|z(s?''|i|2)"
    )
    MODULUS = r"z?(mod|modulus|mag|magnitude|abs|amplitude|betrag)?z?"
    PHASE = r"z?(phase|phz|phi|φ|theta|θ|angle|arg)(angle|shift)?z?"
    STEP = r"zth.*|rth.*|.*thermal.*|response"

    @property
    def dimension(self) -> Dimension:
        """What it is measured in."""
        return _DIMENSIONS.get(self, Dimension.IMPEDANCE)


class Column(NamedTuple):
    """One column whose name is understood."""

    content: Content
    is_error: bool = False  # whether it holds the standard deviation of that content
    is_negated: bool = False
    is_angular: bool = False  # whether its name is that of an angular frequency
    is_vague: bool = True  # whether it is known only by one letter, or by its unit


_DIMENSIONS = {
    Content.FREQUENCY: Dimension.FREQUENCY,
    Content.TIME: Dimension.TIME,
    Content.PHASE: Dimension.ANGLE,
    Content.STEP: Dimension.THERMAL,
}
_ERROR = r"error|^err(?=.)|(?<=.)err$|sigma|\u03c3|std(dev)?|stdev|^sd|sd$|uncertainty"
_NEGATION = r"^(-|neg(ative)?|minus)"
_NUMBERING = r"(?<=\D\D)\d+$"  # as in "Zreal 2", but not in "Z2", which is the imaginary part
_FILLERS = r"\b(part|component|of|in|applied|measured|trace)\b"
# Logarithms, and parts of an admittance or of other complex quantities, such as Re(Y) and C''.
_OTHER_QUANTITY = (
    r"\blog|\b(re|im) ?\((?!z)\w\)|\b([ycmeε]|eps\w*|modulus)('|re\b|im\b| ?real| ?imag)"
    r"|admittance|capacitance|conductance|permittivity"
)


def is_other_quantity(name: str) -> bool:
    """Whether the name says that the column is no part of an impedance."""
    return re.search(_OTHER_QUANTITY, without_units(name).lower()) is not None


def column_named(name: str) -> Column | None:
    """What the name says, or None if it is unknown."""
    if is_other_quantity(name):
        return None
    core = re.sub(_FILLERS, "", without_units(name).lower())
    core = core.replace("impedance", "z").partition("/")[0]
    core = re.sub(r"\((?!re|im)[^)]*\)|\[[^\]]*\]", "", core).strip()
    core, negations = re.subn(_NEGATION, "", core)
    core = re.sub(r"[^\w']", "", core)
    core = re.sub(_NUMBERING, "", core)
    core, error_words = re.subn(_ERROR, "", core)

    for content in Content:
        if (core or error_words) and re.fullmatch(content.value, core):
            is_angular = re.match("angular|omega|ω|w$", core) is not None
            return Column(content, error_words > 0, negations > 0, is_angular, len(core) == 1)
    for content in (Content.FREQUENCY, Content.STEP, Content.TIME):
        if has_unit(name, content.dimension):
            return Column(content)
    return None


def named_columns(names: list[str]) -> dict[tuple[Content, bool], int]:
    """The position of the first column of each content, and of each content's error.

    A vague name, such as `x` or `R/Ohm`, counts only if no other has that content.
    """
    columns = {at: column for at, name in enumerate(names) if (column := column_named(name))}
    positions: dict[tuple[Content, bool], int] = {}
    for position in sorted(columns, key=lambda at: columns[at].is_vague):
        column = columns[position]
        name = names[position]
        first = positions.setdefault((column.content, column.is_error), position)
        is_repeat = column.content == Content.STEP or _unnumbered(names[first]) == _unnumbered(name)
        if first != position and is_repeat:
            both = f"{quoted(names[first])} and {quoted(name)}"
            raise ValueError(f"{both} may be of two measurements; give each a file of its own")
    return positions


def _unnumbered(name: str) -> str:
    return re.sub(r"[\d\s._]", "", name.lower())
