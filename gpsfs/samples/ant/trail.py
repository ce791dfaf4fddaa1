"""Trail files: the width and height on the first line, and then rows in which # is food.

Any other character is an empty square, and so is all that a short row or file leaves out:

    4 2
    .#
    #..#
"""

import re
from pathlib import Path

import numpy as np

from gpsfs.config.errors import Fault, InputError, Origin, quoted
from gpsfs.config.sources import decode_text, read_bytes
from gpsfs.config.values import existing_file, locate_file
from gpsfs.jit.policy import Array

_SHIPPED_TRAILS = ("santafe.trl", "losaltos.trl")
_MOST_SQUARES = 4_000_000
_MOST_BYTES = 4 * _MOST_SQUARES  # which leaves room for line ends, and for other encodings
_FOOD = "#"
_LINE_END = re.compile(r"\r\n|\r|\n")
# Such as "32 32", "32, 32" or "32x32", and then any remark.
_SIZE_LINE = re.compile(r"\s*(?P<width>[0-9]{1,9})[\s,;x]+(?P<height>[0-9]{1,9})(?:[\s,;].*)?")


def find_trail(name: object) -> Path | str:
    """The path of a file of that name, or else the bare name of a shipped trail."""
    bare_name = str(name).lower()
    if bare_name in _SHIPPED_TRAILS and not locate_file(name).exists():
        return bare_name
    return existing_file(name)


def read_trail(trail: Path | str) -> Array:
    """Whether there is food, by [row, column], on a trail that `find_trail` has found."""
    path = trail if isinstance(trail, Path) else Path(__file__).with_name(trail)
    lines = _LINE_END.split(decode_text(read_bytes(path, _MOST_BYTES), path))

    size_index = next((index for index, line in enumerate(lines) if line.strip()), 0)
    size_line_number = size_index + 1
    width, height = _read_size(lines[size_index], path, size_line_number)

    food = np.zeros((height, width), bool)
    for row, line in enumerate(lines[size_index + 1 :]):
        if _FOOD not in line:
            continue
        if row >= height or line.rindex(_FOOD) >= width:
            cause = f"there is food outside the {width} by {height} squares"
            raise _error(cause, path, size_line_number + 1 + row)
        squares = line[:width]
        food[row, : len(squares)] = [square == _FOOD for square in squares]

    if not food.any():
        raise _error("the trail has no food, which is written as #", path, size_line_number)
    return food


def _read_size(line: str, path: Path, line_number: int) -> tuple[int, int]:
    """The width and the height."""
    size = _SIZE_LINE.fullmatch(line)
    if size is None:
        raise _error(f"expected the width and the height, not {quoted(line)}", path, line_number)

    width = int(size["width"])
    height = int(size["height"])
    if not 0 < width * height <= _MOST_SQUARES:
        raise _error(f"a trail has from 1 to {_MOST_SQUARES:,} squares", path, line_number)
    return width, height


def _error(cause: str, path: Path, line_number: int) -> InputError:
    return InputError(Fault(cause, "app.trail", Origin(str(path), line_number)))
