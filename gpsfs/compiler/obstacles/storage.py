"""Keeps obstacles in a file of the cache, so that they are looked for only once.

The cache knows a problem by its bytecode, which stays the same when lines move or a file is copied.
So a place is not saved as a file and a line, but as the number of an instruction among all those of
the problem's functions. Its file and line are looked up when it is read.
"""

import json
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from gpsfs.compiler.obstacles.obstacle import Obstacle, Place, Words
from gpsfs.compiler.user_code.bytecode import nested_code
from gpsfs.compiler.user_code.dependencies import Dependencies


class ObstacleFile:
    """The saved obstacles of the code in `dependencies`. With no `path`, nothing is saved."""

    def __init__(self, path: Path | None, dependencies: Dependencies) -> None:
        self._path = path
        self._dependencies = dependencies

    def read(self) -> list[Obstacle] | None:
        """The obstacles, or None if they have not been saved."""
        if self._path is None:
            return None
        try:
            obstacles = []
            for number, words, is_in_programs in json.loads(self._path.read_bytes()):
                place = None if number is None else self._places[number]
                obstacles.append(Obstacle(place, Words(*words), is_in_programs))
        except (OSError, ValueError, TypeError, IndexError):  # missing, half written or damaged
            return None
        return obstacles

    def write(self, obstacles: list[Obstacle]) -> None:
        """Save the obstacles if that is possible. A full disk only costs a search next time."""
        if self._path is None:
            return
        rows = [
            [self._number_of(each.place), each.words, each.is_in_programs] for each in obstacles
        ]
        with suppress(OSError):
            self._path.parent.mkdir(exist_ok=True)
            self._path.write_text(json.dumps(rows), encoding="utf-8")

    @cached_property
    def _places(self) -> list[Place]:
        """Where each instruction comes from."""
        places = []
        for function in self._dependencies.opened_functions:
            for code in nested_code(function.__code__):
                for line, _, column, _ in code.co_positions():
                    places.append(Place(code.co_filename, line or code.co_firstlineno, column or 0))
        return places

    def _number_of(self, place: Place | None) -> int | None:
        """The instruction that starts nearest to a place."""
        if place is None:
            return None

        def distance(number: int) -> tuple[int, int]:
            other = self._places[number]
            return abs(other.line - place.line), abs(other.column - place.column)

        in_file = [number for number, each in enumerate(self._places) if each.file == place.file]
        return min(in_file, key=distance, default=None)
