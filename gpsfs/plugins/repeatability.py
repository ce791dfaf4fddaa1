"""What would keep a run with a plug-in from repeating, as far as its code shows that."""

from collections.abc import Callable
from typing import Any

from gpsfs.compiler.user_code.bytecode import names_in
from gpsfs.compiler.user_code.dependencies import Dependencies
from gpsfs.compiler.user_code.writes import find_writes

_GENERATOR_MAKERS = ("default_rng", "RandomState", "Random", "SystemRandom")


def check_repeatable(function: Callable[..., Any]) -> None:
    """Raise ValueError if it has random numbers of its own, or remembers something by itself.

    The runs of a batch would share what it remembers, and no checkpoint would hold that.
    """
    dependencies = Dependencies([function])
    names = {name for each in dependencies.functions for name in names_in(each)}
    if dependencies.names_own_generator or names.intersection(_GENERATOR_MAKERS):
        cause = "it has a random generator of its own, so runs would not repeat"
        raise ValueError(f"{cause}; draw from an argument named rng")

    writes = find_writes(dependencies.objects)
    if writes.assigned or writes.mutated:
        cause = "it changes a global, or something else that outlives a call, so runs would differ"
        raise ValueError(f"{cause}; keep that in an argument named memory, which is a dictionary")
