"""Trail files: the width and height on the first line, then rows in which # is food."""

import re
from pathlib import Path

import numpy as np

from gpsfs.config.errors import Fault, InputError, Origin, quoted
from gpsfs.config.sources import decode, read_bytes
from gpsfs.config.values import existing_file, locate_file
from gpsfs.jit.policy import Array

SHIPPED = ("santafe.trl", "losaltos.trl")
MAX_CELLS = 4_000_000


def find_trail(name: object) -> Path | str:
    """A file of that name, or else a shipped trail, which keeps its bare name."""
    if str(name).lower() in SHIPPED and not locate_file(name).exists():
        return str(name).lower()
    return existing_file(name)


def read_trail(trail: Path | str) -> Array:
    """Whether there is food, by row and column."""
    path = trail if isinstance(trail, Path) else Path(__file__).with_name(trail)
    lines = re.split(r"\r\n|\r|\n", decode(read_bytes(path, 4 * MAX_CELLS), path))

    def refusal(cause: str, line: int) -> InputError:
        return InputError(Fault(cause, "app.trail", Origin(str(path), line)))

    first = next((number for number, line in enumerate(lines) if line.strip()), 0)
    size = re.fullmatch(r"\s*([0-9]{1,9})[\s,;x]+([0-9]{1,9})(?:[\s,;].*)?", lines[first])
    if not size:
        raise refusal(f"expected the width and the height, not {quoted(lines[first])}", first + 1)
    width, height = int(size[1]), int(size[2])
    if not 0 < width * height <= MAX_CELLS:
        raise refusal(f"a trail has from 1 to {MAX_CELLS:,} squares", first + 1)
    food = np.zeros((height, width), bool)
    for row, line in enumerate(lines[first + 1 :]):
        if "#" in line and (row >= height or line.rindex("#") >= width):
            raise refusal(f"there is food outside the {width} by {height} squares", first + row + 2)
        if "#" in line:
            food[row, : len(line)] = [square == "#" for square in line[:width]]
    if not food.any():
        raise refusal("the trail has no food, which is written as #", first + 1)
    return food
