"""Bad input: what is wrong, and where it was written."""

from collections.abc import Iterable
from typing import Any, NamedTuple

_MOST_SHOWN = 30


class Origin(NamedTuple):
    source: str
    line: int | None = None

    def __str__(self) -> str:
        return self.source if self.line is None else f"{self.source}:{self.line}"


class Fault(NamedTuple):
    cause: str
    key: str | None = None
    origin: Origin | None = None

    def __str__(self) -> str:
        return ": ".join(str(part) for part in (self.origin, self.key, self.cause) if part)


class InputError(Exception):
    """One or more faults in what the user gave."""

    def __init__(self, *faults: Fault | str) -> None:
        self.faults = [Fault(fault) if isinstance(fault, str) else fault for fault in faults]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(self.faults), vars(self)

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def lines(self) -> list[str]:
        lines = list(dict.fromkeys(map(str, self.faults)))
        if len(lines) > _MOST_SHOWN:
            lines[_MOST_SHOWN:] = [f"and {len(lines) - _MOST_SHOWN} more"]
        return lines


class UserCodeError(Exception):
    """An exception in a user's problem. The message shows their file and line."""


def refuse(faults: Iterable[Fault]) -> None:
    """Raise all the faults together, if there are any."""
    if found := list(faults):
        raise InputError(*found)


def quoted(value: object) -> str:
    """A value as a message shows it: in quotes, and cut short if long."""
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."
