"""Values as SPICE writes them: `4.7k`, `4k7`, `1meg`, `10uF`, `150kN/m`.

SPICE ignores case, and whatever follows a suffix. So it reads `1M` as milli and `1F` as femto.
Where a person may well mean something else, neither reading is safe, and the value is refused.
"""

import re
from collections.abc import Mapping
from decimal import Decimal

from gpsfs.circuits.netlist.cards import CardError
from gpsfs.config.errors import quoted

SMALLEST_VALUE = 1e-30
LARGEST_VALUE = 1e30

# The power of ten of each suffix. The micro sign and the Greek letter look alike.
_SUFFIXES = {"": 0, "t": 12, "g": 9, "meg": 6, "k": 3, "m": -3, "n": -9, "p": -12, "f": -15}
_SUFFIXES |= dict.fromkeys(["u", "\u00b5", "\u03bc"], -6)

# How each unit may be written, in lower case, and the power of ten that this stands for.
_SPELLINGS: dict[str, dict[str, int]] = {
    "": {},
    "Ω": dict.fromkeys(["ohm", "ohms", "ω", "r"], 0),
    "F": dict.fromkeys(["f", "farad", "farads"], 0),
    "H": dict.fromkeys(["h", "henry", "henries"], 0),
    "S": dict.fromkeys(["s", "mho", "a/v"], 0),
    "Hz": {"hz": 0},
    "kg": {"kg": 0},
    "N/m": {"n/m": 0, "n/mm": 3},
    "N·s/m": dict.fromkeys(["ns/m", "n·s/m", "n*s/m", "n.s/m", "n-s/m", "kg/s"], 0) | {"ns/mm": 3},
    "K/W": dict.fromkeys(["k/w", "c/w", "°c/w"], 0),
    "J/K": dict.fromkeys(["j/k", "j/c", "j/°c"], 0),
}
_NEVER_MEGA = ("F", "H", "S")  # so that 10MH is 10 millihenries to anyone
# Letters that are a suffix to SPICE, but a unit to a person.
_MISREAD = {
    ("F", "f"): "femtofarads; write {0} for farads, or {0}fF",
    ("F", "farad"): "femtofarads; write {0} for farads",
    ("F", "farads"): "femtofarads; write {0} for farads",
    ("kg", "g"): "{0}e9 kg; write the value in kg",
    ("kg", "t"): "{0}e12 kg; write the value in kg",
    ("N/m", "n"): "{0}e-9 N/m; write {0}N/m",
    ("N·s/m", "n"): "{0}e-9 N·s/m; write {0}Ns/m",
}

_NUMBER = re.compile(r"([+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]{1,4})?)(\D*)")
_SUFFIX_AS_POINT = re.compile(r"([+-]?[0-9]*)(meg|[tgkmu\u00b5\u03bcnpfr])([0-9]+)(\D*)", re.I)
_PARAMETER = re.compile(r"""[{']?\s*([a-z_]\w*)\s*[}']?""", re.I)


def read_number(word: str, unit: str, parameters: Mapping[str, str]) -> float:
    """A number in this unit, which may be the `{name}` of one of the `.param` values."""
    text = _substituted(word, parameters).replace("\N{MINUS SIGN}", "-")
    if match := _NUMBER.fullmatch(text):
        digits, letters = match.groups()
    elif match := _SUFFIX_AS_POINT.fullmatch(text):
        digits = f"{match[1]}.{match[3]}"
        letters = match[2] + match[4]
    else:
        hint = " (use a decimal point, and no separators)" if "," in text else ""
        raise CardError(f"expected a value such as 4.7k, 4k7 or 100n, not {quoted(text)}{hint}")

    if misreading := _MISREAD.get((unit, letters.lower())):
        raise CardError(f"SPICE reads {quoted(text)} as {misreading.format(digits)}")
    suffix, exponent = _scale(text, letters.lower(), unit)
    may_be_mega = unit == "Hz" or (letters.startswith("M") and unit not in _NEVER_MEGA)
    if suffix == "m" and may_be_mega:
        raise CardError(
            f"SPICE reads the M of {quoted(text)} as milli; "
            f"write {digits}meg for mega, or {digits}e-3 for milli"
        )
    return float(Decimal(digits).scaleb(exponent))  # so that 4.7n is the same float as 4.7e-9


def read_value(
    word: str, unit: str, parameters: Mapping[str, str], may_be_negative: bool = False
) -> float:
    """A number that a part can have as its value."""
    value = read_number(word, unit, parameters)
    if value == 0 or (value < 0 and not may_be_negative):
        wanted = "must not be 0" if may_be_negative else f"must be positive, not {quoted(word)}"
        raise CardError(f"the value {wanted}")
    if not SMALLEST_VALUE <= abs(value) <= LARGEST_VALUE:
        raise CardError(
            f"the value must lie between {SMALLEST_VALUE:g} and {LARGEST_VALUE:g}, "
            f"not {quoted(word)}"
        )
    return value


def looks_like_value(word: str) -> bool:
    """Whether a word starts as a number or a parameter does."""
    return re.match(r"[+-]?\.?[0-9]|[{']", word) is not None


def _substituted(word: str, parameters: Mapping[str, str]) -> str:
    """The text of a number, with any parameter looked up."""
    seen = set()
    while match := _PARAMETER.fullmatch(word):
        name = match[1].lower()
        if name in seen:
            raise CardError(f"the parameter {quoted(match[1])} is defined by itself")
        if name not in parameters:
            if word != match[1]:
                raise CardError(f"no .param defines {quoted(match[1])}")
            break
        seen.add(name)
        word = parameters[name]

    if not word.startswith(("{", "'")):
        return word
    inner = word.strip("{}' ")
    if not re.fullmatch(r"[+-]?[\w.]+(?:(?<=[eE])[+-]\w+)?", inner):
        raise CardError(f"expressions such as {quoted(word)} are not supported; write the number")
    return inner


def _scale(text: str, letters: str, unit: str) -> tuple[str, int]:
    """The suffix among the letters after a number, and the power of ten that they all make."""
    for spelling, exponent in (_SPELLINGS[unit] | {"": 0}).items():
        suffix = letters.removesuffix(spelling)
        if letters.endswith(spelling) and suffix in _SUFFIXES:
            return suffix, _SUFFIXES[suffix] + exponent
    if "\N{REPLACEMENT CHARACTER}" in text:
        raise CardError(f"can't read {quoted(text)}; save the file as UTF-8, or write u for µ")
    then_unit = f", and then perhaps {unit}" if unit else ""
    raise CardError(
        f"can't read {quoted(text)}; a number may be followed by "
        f"f, p, n, u, m, k, meg, g or t{then_unit}"
    )
