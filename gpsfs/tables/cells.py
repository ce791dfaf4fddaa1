"""From the text of cells to numbers.

A point and a comma are both read as a decimal mark here. Whether that was right can be told only
from the whole file, which is the job of `decimal_marks.py`.
"""

import math
import re

import numpy as np

from gpsfs.jit.policy import Array

_WITH_THOUSANDS_SEPARATORS = re.compile(r"[-+]?\d{1,3}([.,\s']\d{3})+([.,]\d+)?")


def is_number(cell: str) -> bool:
    """Whether the cell holds one finite number."""
    if "_" in cell:  # Python would read 1_0 as 10
        return False
    try:
        return math.isfinite(float(_as_python_writes(cell)))
    except ValueError:
        return False


def parse_numbers(text: str, count: int) -> Array | None:
    """The numbers of so many cells, from their text with a line for each.

    It is None if any cell is not a number, or has several lines. One long text is much faster to
    search and to convert than each of its cells.
    """
    cells = _as_python_writes(text).split("\n")
    if len(cells) != count or "_" in text:
        return None
    try:
        numbers = np.array(cells, float)
    except ValueError:
        return None
    return numbers if np.isfinite(numbers).all() else None


def has_thousands_separators(cell: str) -> bool:
    """Whether the cell looks like 1,234,567 or 1.234,5 or 1'234."""
    return _WITH_THOUSANDS_SEPARATORS.fullmatch(cell) is not None


def _as_python_writes(text: str) -> str:
    """The text with decimal points, and with hyphens for typeset minus signs."""
    return text.replace(",", ".").replace("−", "-")
