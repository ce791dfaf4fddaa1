"""Deeply nested calls of ADFs and of arguments on demand, whatever the size of the caller's stack.

An individual first runs where it is, as deep as any stack allows. One that needs more starts
again on a thread with a large stack.
"""

import contextvars
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from numba.extending import overload

from gpsfs.compiler.semantics.fallback import give_up_if

SAFE_NESTING = 100
MAX_NESTING = 6000  # an individual that goes deeper is invalid
SPARE_SLOTS = 8 * MAX_NESTING  # for the values that wait in all those calls
_FRAMES_PER_LEVEL = 20  # of Python's: a few are the interpreter's, and the rest the user's
_LARGE_STACK = 240 << 20  # Windows allows less than 256 MB; pages are only taken as they are used
_STACK_SIZE = threading.Lock()  # the setting holds for every thread that starts meanwhile

Answer = TypeVar("Answer")


class TooDeepError(BaseException):
    """Not an `Exception`, so that the user's code does not take it for one of its own."""


def stop_too_deep() -> None:
    raise TooDeepError


@overload(stop_too_deep)  # type: ignore[untyped-decorator]
def _give_up() -> Callable[[], None]:
    return lambda: give_up_if(True)


def allow_nesting(levels: int) -> None:
    """Python's limit is shared by all threads, so it is never lowered again."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 1000 + _FRAMES_PER_LEVEL * levels))


def on_large_stack(task: Callable[[], Answer]) -> Answer:
    outcome: Future[Answer] = Future()

    def run() -> None:
        try:
            outcome.set_result(task())
        except BaseException as error:
            outcome.set_exception(error)

    with _STACK_SIZE:
        allow_nesting(MAX_NESTING)
        usual = threading.stack_size(_LARGE_STACK)
        try:
            threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True).start()
        finally:
            threading.stack_size(usual)
    return outcome.result()
