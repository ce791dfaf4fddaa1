"""Where each child came from, which decides what it inherits: its score, and its SFS label."""

from enum import IntEnum
from typing import NamedTuple

from gpsfs.jit.policy import Array


class Change(IntEnum):
    """How a child differs from its parent."""

    NONE = 0  # it is a copy, and need not be evaluated
    PARAMETERS = 1  # only within one variable
    STRUCTURE = 2


class Lineage(NamedTuple):
    """The origin of each child of a generation."""

    parents: Array  # [slot]: the individual that the child is a copy of, but for its change
    changes: Array  # [slot]: `Change` values
