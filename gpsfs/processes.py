"""Child processes that don't outlive their parent, even if that is killed."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any


class Child:
    """Runs `serve(pipe, *arguments)`. Unlike Python's own, loky's processes start the same way on
    every system without running the user's script again."""

    def __init__(self, serve: Callable[..., None], *arguments: Any) -> None:
        from loky.backend import get_context

        loky = get_context("loky")
        self.pipe, their_pipe = loky.Pipe()
        their_lifeline, self._lifeline = loky.Pipe(duplex=False)
        self._process = loky.Process(
            target=_run, args=(their_lifeline, serve, their_pipe, *arguments)
        )
        self._process.start()
        their_pipe.close()
        their_lifeline.close()

    def close(self) -> None:
        self._lifeline.close()
        self._process.join()
        self.pipe.close()


def _run(lifeline: Connection, serve: Callable[..., None], *arguments: Any) -> None:
    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
    serve(*arguments)
