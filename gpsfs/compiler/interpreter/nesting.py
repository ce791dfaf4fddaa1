"""Deeply nested calls of ADFs and of lazy arguments, whatever the size of the caller's stack.

An individual first runs where it is, up to SAFE_NESTING calls deep, which any stack allows. One
that needs more starts again on a thread with a large stack, and may go up to MAX_NESTING there.
"""

import contextvars
import math
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from numba.extending import overload

from gpsfs.gp.population import Population
from gpsfs.jit.extensions.giving_up import give_up_if

SAFE_NESTING = 100
MAX_NESTING = 6000  # an individual that goes deeper is invalid

_USUAL_RECURSION_LIMIT = 1000  # Python's default; so many frames are left for the callers
_FRAMES_PER_LEVEL = 20  # Python frames per nested call: the interpreter's, and the user's
# Windows allows less than 256 MB. Pages are only taken as they are used.
_LARGE_STACK_BYTES = 240 * 2**20
_STACK_SIZE_LOCK = threading.Lock()  # `threading.stack_size` is one setting for all threads

Answer = TypeVar("Answer")


class TooDeepError(BaseException):
    """Calls are nested beyond the limit.

    It is not an `Exception`, so that the user's code does not take it for one of its own.
    """


def stop_too_deep() -> None:
    """End a program whose calls are nested too deep. Compiled, it raises GaveUpError instead."""
    raise TooDeepError


@overload(stop_too_deep)  # type: ignore[untyped-decorator]
def _compiled_stop_too_deep() -> Callable[[], None]:
    """The code of `stop_too_deep` for numba."""
    return lambda: give_up_if(True)


def most_nesting(individual: Population, has_lazy_arguments: bool) -> int:
    """How deep the calls of a population of one can nest, at the most.

    Each level of a tree may be a lazy argument of an ADF, which uses it at its own deepest level.
    """
    depths = individual.spans["depth"][0].tolist()
    if not has_lazy_arguments:
        return len(depths)
    return min(int(math.prod(depth + 1 for depth in depths)), MAX_NESTING)


def recursion_limit_for(levels: int) -> int:
    """The recursion limit that Python needs for so many levels."""
    return _USUAL_RECURSION_LIMIT + _FRAMES_PER_LEVEL * levels


def allow_nesting(levels: int) -> None:
    """Raise Python's recursion limit for so many levels. Threads share it, so it never falls."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), recursion_limit_for(levels)))


def on_large_stack(function: Callable[[], Answer]) -> Answer:
    """Call a function on a new thread with a large stack, and pass on its result or its error."""
    outcome: Future[Answer] = Future()

    def run() -> None:
        try:
            outcome.set_result(function())
        except BaseException as error:
            outcome.set_exception(error)

    context = contextvars.copy_context()  # it holds NumPy's settings for errors
    with _STACK_SIZE_LOCK:
        allow_nesting(MAX_NESTING)
        usual_size = threading.stack_size(_LARGE_STACK_BYTES)
        try:
            threading.Thread(target=context.run, args=[run], daemon=True).start()
        finally:
            threading.stack_size(usual_size)
    return outcome.result()
