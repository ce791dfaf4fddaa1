"""The compile policy for a user's functions, and for the generated code that calls them.

Unlike the kernels of gpsfs, this code may allocate arrays. A mistake in it raises the error that it
would in Python, and never corrupts memory.
"""

from typing import cast

from numba.extending import register_jitable

from gpsfs.jit.policy import Function, cached_kernel

# `_nrt` is numba's runtime, which allocates arrays. Python's error model has a division by zero
# raise an error.
USERS_OPTIONS = {"_nrt": True, "error_model": "python", "boundscheck": True}
USERS_INLINED_OPTIONS = {**USERS_OPTIONS, "forceinline": True}


def users_kernel(function: Function) -> Function:
    """Compile a generated function that Python calls. It is cached, and releases the GIL."""
    return cached_kernel(function, USERS_OPTIONS)


def users_inlined(function: Function) -> Function:
    """Let a user's compiled code, or generated code, call a function without the cost of a call.

    The function is registered with numba and returned as it is, so Python can still call it.
    """
    return cast(Function, register_jitable(**USERS_INLINED_OPTIONS)(function))


def unchecked_helper(function: Function) -> Function:
    """Let generated code call a function that sees to its own indices, and is not inlined.

    The user's functions that it calls still check theirs.
    """
    options = {**USERS_OPTIONS, "boundscheck": False, "forceinline": False}
    return cast(Function, register_jitable(**options)(function))
