"""Two functions that generated modules call, for what the user's code hands to them."""

import numbers
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

# NumPy's bool, its integers of every width, and its floats of up to 64 bits.
_NUMPY_SCALARS = frozenset(np.dtype(code).type for code in "?bBhHiIlLqQefd")


def with_hits(returned: Any) -> tuple[float, int]:
    """What a fitness function returned, as standardized fitness and hits."""
    if isinstance(returned, tuple) and len(returned) == 2:
        standardized, hits = returned
    else:
        standardized = returned
        hits = 0

    if not hasattr(standardized, "__float__") or not isinstance(hits, numbers.Integral | np.bool_):
        expected = "a number, or that and a whole number of hits"
        raise TypeError(f"the fitness returned {returned!r}; expected {expected}")
    return float(standardized), int(hits)


@overload(with_hits, strict=False)  # type: ignore[untyped-decorator]
def _compiled_with_hits(returned: Any) -> Any:
    """Choose the code of `with_hits` by the type of its argument. None refuses to compile it."""
    if not isinstance(returned, types.BaseTuple):
        return lambda returned: (float(returned), 0)
    if len(returned) == 2 and isinstance(returned[1], types.Integer | types.Boolean):
        return lambda returned: (float(returned[0]), int(returned[1]))
    return None


def with_plain_numbers(state: Any) -> Any:
    """Turn NumPy's scalars in the state's fields into Python's numbers, and return the state.

    A compiled state's numbers behave as Python's, and NumPy's differ, as in a division by zero. So
    the module that runs as Python calls this before it hands the state to a primitive.
    """
    for name in getattr(state, "__dataclass_fields__", ()):
        value: Any = getattr(state, name, None)
        if type(value) in _NUMPY_SCALARS:
            object.__setattr__(state, name, value.item())  # the dataclass may be frozen
    return state
