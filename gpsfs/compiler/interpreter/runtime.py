"""What a generated module that runs as Python does to the state that the user hands to it."""

from typing import Any

import numpy as np

# NumPy's bool, its integers of every width, and its floats of up to 64 bits.
_NUMPY_SCALARS = frozenset(np.dtype(code).type for code in "?bBhHiIlLqQefd")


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
