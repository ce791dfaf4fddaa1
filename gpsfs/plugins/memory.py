"""The one dictionary in which a run's plug-ins can keep something from one call to the next.

A checkpoint holds it as JSON. It goes through JSON after every generation, so that a run which was
never stopped has the very values that a resumed one would have.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np

from gpsfs.config.errors import UserCodeError

# A method is a setting, which all runs of a batch share, so it can't hold its run's memory itself.
_OF_THIS_RUN: ContextVar["PluginMemory"] = ContextVar("plugin_memory")


class PluginMemory:
    """The memory of one run, from the `text` that a generation has."""

    def __init__(self, text: str) -> None:
        self.values: dict[str, Any] = json.loads(text)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Within the block, the plug-ins that this thread calls get this memory."""
        token = _OF_THIS_RUN.set(self)
        try:
            yield
        finally:
            _OF_THIS_RUN.reset(token)

    def saved(self) -> str:
        """The text of the memory, which from now on is as that text has it."""
        try:
            text = json.dumps(self.values, default=_as_builtin)
        except (TypeError, ValueError, RecursionError) as error:
            allowed = "numbers, text, arrays, lists, and dictionaries with text as keys"
            raise UserCodeError(f"the plug-ins' memory can hold {allowed}; {error}") from None
        self.values = json.loads(text)
        return text


def current_memory() -> dict[str, Any]:
    """The memory of the run that is being made. Outside a run, as in a warm-up, it is empty."""
    memory = _OF_THIS_RUN.get(None)
    return {} if memory is None else memory.values


def _as_builtin(value: object) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"it has an object of the class {type(value).__name__}")
