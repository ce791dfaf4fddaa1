"""A bond graph as an array, for compiled code.

The source is node 0, and each node comes after its parent, its neighbour on the source's side.
"""

from enum import IntEnum

import numpy as np


class Kind(IntEnum):
    SE = 0
    SF = 1
    J0 = 2
    J1 = 3
    TF = 4
    GY = 5
    R = 6
    C = 7
    I = 8  # noqa: E741


NODE = np.dtype([("value", "f8"), ("parent", "u4"), ("kind", "u4")])
