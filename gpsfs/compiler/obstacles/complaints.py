"""Rewords numba's long message on why it can't compile something."""

import re
from pathlib import Path

from gpsfs.compiler.diagnosis import is_written_by_user
from gpsfs.compiler.obstacles.advice import CAPTURE, PLAINLY, REPLACED_FIELD, worded
from gpsfs.compiler.obstacles.obstacle import Obstacle, Place, Words

_LONGEST_CAUSE = 160  # characters

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_PLACE = re.compile(r'File "([^"]+)", line (\d+)|Raised from (\S+) \((\d+)\)')
_CAUSE = re.compile(r"(?:Cannot |Use of unsupported|non-precise|Invalid use|The use of).*")

_ONE_TYPE = "give it one type on every path"

# Forms of numba's messages, with words in which \1 is what the form has caught. The first that
# fits is taken. Those that start with "Cannot match" come from `semantics/substitutes.py`.
_FORMS = {
    r"Cannot match Python in - or ~": Words(
        "`-` or `~` on a bool would differ from Python's", "use `not`, or `int()` first"
    ),
    r"Cannot match Python in arithmetic on (\w+)": Words(
        r"arithmetic on \1 would differ from NumPy's", "convert it to `int` or `float` first"
    ),
    r"Cannot match Python in (\w+) with keywords": Words(
        r"`\1` is given a keyword or a `*`", "pass its arguments one by one, without names"
    ),
    r"Cannot match Python in (?:str|repr) of": Words(
        "only ints and strings can be turned into text", "work with the value itself"
    ),
    r"Cannot match Python in (.*)": Words(
        r"compiled, `\1` would give other numbers than Python's",
        "use another function, or leave the code to run as Python",
    ),
    r"the field '(\w+)' is no number": worded(REPLACED_FIELD, r"\1"),
    r"NameError: name '(\w+)' is not defined": Words(r"`\1` is not defined", "define or import it"),
    r"Untyped global name '(\w+)'": Words(r"`\1` can't be used in compiled code", PLAINLY),
    r"Unknown attribute '(\w+)'": Words(r"compiled code has no `.\1` for this value", PLAINLY),
    r"Can't unify return type": Words("the function returns values of different types", _ONE_TYPE),
    r"Cannot unify .* for '([A-Za-z_]\w*)": Words(r"`\1` changes its type", _ONE_TYPE),
    r"Cannot unify": Words("a value has different types on different paths", _ONE_TYPE),
    r"Cannot infer the type of variable '([A-Za-z_]\w*)": Words(
        r"nothing shows what `\1` will hold", "start it with an item, or make it an array"
    ),
    r"length_of_iterator|np_array\(array": Words(
        "an `np.array` in this function is given a comprehension or an array that it can't take",
        "write `np.asarray` in its place",
    ),
    r"Cannot capture the non-constant value associated with variable '(\w+)'": worded(
        CAPTURE, r"\1"
    ),
    r"unsupported opcode \((\w+)\)": Words(r"this syntax can't be compiled (\1)", PLAINLY),
}


def complaint(error: Exception) -> Obstacle:
    """The obstacle that numba's error tells of."""
    message = _COLOUR_CODE.sub("", str(error))
    words = known_complaint(message)
    if words is None:
        words = Words(f"numba can't compile this ({_cause_in(message, error)})", PLAINLY)
    return Obstacle(_first_place_in(message), words)


def known_complaint(message: str) -> Words | None:
    """Plain words for a message of numba's, if its form is known."""
    message = _COLOUR_CODE.sub("", message)
    for form, words in _FORMS.items():
        if match := re.search(form, message):
            return Words(match.expand(words.what), match.expand(words.instead))
    return None


def _first_place_in(message: str) -> Place | None:
    """The first place in the user's code that the message names, which is the innermost."""
    for match in _PLACE.finditer(message):
        file, line = filter(None, match.groups())
        is_cell = file.startswith("<")
        path = file if is_cell else str(Path(file).resolve())
        if is_written_by_user(file) and is_written_by_user(path):
            return Place(path, int(line))
    return None


def _cause_in(message: str, error: Exception) -> str:
    """One line of numba's own words."""
    causes: list[str] = _CAUSE.findall(message)
    calls: list[str] = re.findall(r">>> (.*)", message)
    lines = [line for line in message.splitlines() if line and not line.startswith("Failed in")]
    candidates = [*causes[-1:], *calls[-1:], *lines[:1], repr(error)]
    return candidates[0][:_LONGEST_CAUSE].strip()
