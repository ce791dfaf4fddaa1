"""What a call that is an obstacle will give once it is rewritten.

The walk goes on with that value, so that it finds the obstacles behind this one too.
"""

import copy
import itertools
import math
import random
import statistics
from collections import deque
from typing import Any

import numpy as np
from numba import types

from gpsfs.compiler.obstacles.values import UNKNOWN, Value, list_of, tuple_of

_GIVING_FLOATS = (
    float,
    math.fsum,
    math.dist,
    math.fmod,
    statistics.mean,
    statistics.fmean,
    statistics.median,
    statistics.stdev,
    statistics.pstdev,
    statistics.variance,
    statistics.pvariance,
)


def result_of_refused(function: Any, arguments: list[Value], items: list[Value]) -> Value:
    """The result of a library's function. `items` is what a loop over each argument gives."""
    if function in _GIVING_FLOATS:
        return Value(types.float64)
    if function is itertools.count:
        return Value(item=Value(types.int64))
    if not arguments:
        return UNKNOWN

    if function in (reversed, random.sample, copy.copy, copy.deepcopy, deque):
        return arguments[0]
    if function in (np.array, np.clip) and isinstance(arguments[0].type, types.Array | types.Float):
        return Value(arguments[0].type)
    if function == random.choice:
        return items[0]
    if function == random.choices:
        return list_of(items[0])
    if function is itertools.pairwise:
        return Value(item=tuple_of([items[0], items[0]]))
    if function is itertools.product and len(items) > 1:
        return Value(item=tuple_of(items))
    return UNKNOWN
