"""Bad input: what is wrong, and where it was written."""

from collections.abc import Iterable
from typing import Any, NamedTuple

_MAX_FAULTS_SHOWN = 30
_MAX_QUOTED_LENGTH = 60


class Origin(NamedTuple):
    """Where something was written. It prints as `eig10.yaml:12`."""

    source: str  # a file's path, or a label such as "-p"
    line: int | None = None  # counted from 1

    def __str__(self) -> str:
        if self.line is None:
            return self.source
        return f"{self.source}:{self.line}"


class Fault(NamedTuple):
    """One mistake in the input. It prints as `eig10.yaml:12: pop_size: must be at least 1`."""

    cause: str
    key: str | None = None
    origin: Origin | None = None

    def __str__(self) -> str:
        parts = (self.origin, self.key, self.cause)
        return ": ".join(str(part) for part in parts if part)


class InputError(Exception):
    """One or more faults in what the user gave."""

    def __init__(self, *faults: Fault | str) -> None:
        """Plain text stands for a fault with no key and no origin."""
        self.faults = [Fault(fault) if isinstance(fault, str) else fault for fault in faults]

    def __reduce__(self) -> tuple[Any, ...]:
        """Keep the faults and notes when a worker process sends the error to its parent."""
        return type(self), tuple(self.faults), vars(self)

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def lines(self) -> list[str]:
        """Return a line for each distinct fault. A long list is cut short."""
        lines = list(dict.fromkeys(str(fault) for fault in self.faults))
        hidden = len(lines) - _MAX_FAULTS_SHOWN
        if hidden > 0:
            return [*lines[:_MAX_FAULTS_SHOWN], f"and {hidden} more"]
        return lines


class UserCodeError(Exception):
    """An exception in a user's problem. The message shows their file and line."""


def raise_faults(faults: Iterable[Fault]) -> None:
    """Raise one `InputError` with all the faults, if there are any."""
    found = list(faults)
    if found:
        raise InputError(*found)


def quoted(value: object) -> str:
    """Return a value as a message shows it: in quotes, and cut short if it is long."""
    text = repr(value)
    if len(text) <= _MAX_QUOTED_LENGTH:
        return text
    ellipsis = "..."
    return text[: _MAX_QUOTED_LENGTH - len(ellipsis)] + ellipsis
