"""What all plug-ins have in common as methods: options, random numbers and errors."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, ClassVar

import numpy as np

from gpsfs.compiler.diagnosis import location_prefix, users_traceback
from gpsfs.compiler.seeding import reseed_numba, seeded
from gpsfs.compiler.user_code.imported_modules import ImportHook
from gpsfs.config.errors import UserCodeError, quoted
from gpsfs.config.methods import Method
from gpsfs.gp.randomness import Stream
from gpsfs.jit.policy import Array
from gpsfs.plugins.declaration import Plugin
from gpsfs.plugins.memory import current_memory


class PluginMethod(Method):
    """The base of the class that `classes.py` makes for each plug-in."""

    plugin: ClassVar[Plugin]
    parameters: ClassVar[list[str]]  # the names of all of its function's
    option_fields: ClassVar[dict[str, str]]  # by the name of each option's parameter
    import_hook: ClassVar[ImportHook]  # for what it imports while it runs
    # Gives this class in another process, where it is made anew. It can be pickled.
    find_class: ClassVar[Callable[[], type["PluginMethod"]]]

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (type(self).find_class, dict(self))

    @contextmanager
    def calling(self, stream: Stream, **supplied: Any) -> Iterator[Callable[..., Any]]:
        """Yield the function with its options, and what it takes of `rng`, `memory` and `supplied`.

        Within the block, `random` and `numpy.random` draw from the stream too, and any exception
        becomes a `UserCodeError`.
        """
        rng = np.random.default_rng(list(stream))
        keywords = {name: getattr(self, field) for name, field in self.option_fields.items()}
        for name, value in {"rng": rng, "memory": current_memory(), **supplied}.items():
            if name in self.parameters:
                keywords[name] = value

        python_seed, numba_seed = rng.integers(2**32, size=2).tolist()
        reseed_numba(numba_seed)
        with seeded(python_seed), self.import_hook.in_use():
            try:
                yield partial(self.plugin.function, **keywords)
            except UserCodeError:
                raise
            except (Exception, SystemExit) as error:
                raise self.mistake(f"failed:\n{users_traceback(error)}") from None

    def place(self) -> str:
        """The start of a message on the plug-in, such as "mine.py:7: "."""
        return location_prefix(self.plugin.function)

    def mistake(self, cause: str) -> UserCodeError:
        """The error for something that the plug-in has done wrong."""
        return UserCodeError(f"{self.place()}{self.name} {cause}")

    def checked_members(self, returned: object, group_size: int) -> Array:
        """What the function has returned, as an array of numbers of a group's members."""
        members = np.array(list(returned) if isinstance(returned, Iterator) else returned)
        if members.ndim != 1 or (members.size > 0 and members.dtype.kind not in "iu"):
            wanted = "the numbers of individuals, as whole numbers in a list or an array"
            raise self.mistake(f"must return {wanted}, not {quoted(returned)}")
        outside = members[(members < 0) | (members >= group_size)]
        if len(outside) > 0:
            cause = f"its individuals have the numbers 0 to {group_size - 1}"
            raise self.mistake(f"returned {outside[0]}, but {cause}")
        return members.astype(np.int64)


def _rebuilt(find_class: Callable[[], type[PluginMethod]], fields: dict[str, Any]) -> PluginMethod:
    return find_class().model_construct(**fields)
