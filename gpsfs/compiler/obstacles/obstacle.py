"""One thing that keeps code from compiling."""

from typing import NamedTuple


class Words(NamedTuple):
    """What the user is told of an obstacle."""

    what: str
    instead: str
    is_library: bool = False  # it is the use of a library, which no rewriting would compile


class Place(NamedTuple):
    """Where something starts in the user's code."""

    file: str
    line: int
    column: int = 0


class Obstacle(NamedTuple):
    """What can't be compiled, and where it stands, if that is known."""

    place: Place | None
    words: Words
    is_in_programs: bool = False  # a primitive reaches it, and not only the fitness
