"""Noticing when numba is at work, so that a clock can leave that time out."""

from collections.abc import Callable

from gpsfs.jit.internals import event


def watch_compiler(on_change: Callable[[bool], None]) -> None:
    """From now on, call `on_change(is_busy)` when numba starts to work, and when it is done.

    Its work is to compile, or to load machine code from the cache. It holds one lock for both.
    """
    event.register("numba:compiler_lock", _LockListener(on_change))


class _LockListener(event.Listener):  # type: ignore[misc]
    def __init__(self, on_change: Callable[[bool], None]) -> None:
        self._on_change = on_change
        self._depth = 0  # the lock is taken again for each callee, and for many steps of a compile

    def on_start(self, _: object) -> None:
        self._depth += 1
        if self._depth == 1:
            self._on_change(True)

    def on_end(self, _: object) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._on_change(False)
