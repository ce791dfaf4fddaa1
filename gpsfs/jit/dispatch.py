"""Calling a kernel without numba's look at the types of its arguments."""

from collections.abc import Callable
from typing import Any

import numba


def for_types_of(kernel: Any, arguments: tuple[Any, ...]) -> Callable[..., Any]:
    """The kernel's machine code for arguments like these. It must be given no others."""
    entry_point: Callable[..., Any] = kernel.compile(tuple(map(numba.typeof, arguments)))
    return entry_point
