"""The compile policy: how functions are compiled, and where the machine code is kept.

Compiled code never allocates: its caller hands it every array. numba's reference counting is
therefore off, and passing a named tuple of arrays costs nothing. `fastmath` stays off, because it
removes NaN checks.
"""

import functools
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeAlias, TypeVar, cast

import llvmlite.binding
import numba
import numpy as np
import platformdirs
import xxhash
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

# Integer casts. An unsigned index spares numba's test for negative ones.
signed: Callable[[Any], int] = cast(Any, np.int64)
unsigned: Callable[[Any], int] = cast(Any, np.uint64)

OPTIONS = {"_nrt": False, "error_model": "numpy"}
# A user's mistake raises the error that it would in Python, and never corrupts memory.
USERS_OPTIONS = {"_nrt": True, "error_model": "python", "boundscheck": True}
_PACKAGE_PARENT = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^from (gpsfs[\w.]*) import", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It is cached on disk and releases the GIL.

    A user's kernel is not cached, since the cache's key would miss an edit to what it uses.
    """
    if not Path(function.__code__.co_filename).is_relative_to(_PACKAGE_PARENT / "gpsfs"):
        return cast(Function, numba.njit(nogil=True, **OPTIONS)(function))
    return _cached(function, OPTIONS)


def users_kernel(function: Function) -> Function:
    """The same for generated code that calls a user's functions, which may allocate."""
    return _cached(function, USERS_OPTIONS)


def _cached(function: Function, options: dict[str, Any]) -> Function:
    compiled = numba.njit(nogil=True, **options)(function)
    if folder := cache_folder(Path(function.__code__.co_filename)):
        compiled._cache = _Cache(function, folder)
        compiled._cache.allocates = options["_nrt"]
    return cast(Function, compiled)


class _Cache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], folder: Path) -> None:
        # numba reads this setting here; the user's own numba code keeps its cache where it was.
        users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            super().__init__(function)
        finally:
            numba.config.CACHE_DIR = users_folder

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Skips the set-up of numba's compiler, a third of a second that loading does not need."""
        if self.allocates:
            rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
        except Exception:  # a damaged entry is compiled anew
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # a full cache disk costs a compile next time, not this run
            super().save_overload(signature, compiled)


def helper(function: Function) -> Function:
    """Let compiled code call a function."""
    return cast(Function, register_jitable(forceinline=False, **OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Let compiled code call a small, hot function without the cost of a call."""
    return cast(Function, register_jitable(forceinline=True, **OPTIONS)(function))


@functools.cache
def cache_root() -> Path | None:
    """The folder of compiled code, or None if it can't be written and each process compiles."""
    root = Path(os.environ.get("GPSFS_CACHE_DIR") or platformdirs.user_cache_dir("gpsfs"))
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError:
        return None
    return root.absolute()


def processor() -> str:
    """The processor model that code is compiled for."""
    return str(llvmlite.binding.get_host_cpu_name())


class CompileWatch(event.Listener):  # type: ignore[misc]
    """Calls `notify` once if anything has to be compiled, and sums the time that it takes."""

    def __init__(self, notify: Callable[[], None]) -> None:
        self.seconds = 0.0
        self._notify = functools.cache(notify)
        self._starts: list[float] = []

    def on_start(self, _: object) -> None:
        self._notify()
        self._starts.append(time.monotonic())

    def on_end(self, _: object) -> None:
        started = self._starts.pop()
        self.seconds += 0 if self._starts else time.monotonic() - started

    def __enter__(self) -> Self:
        event.register("numba:compile", self)
        return self

    def __exit__(self, *_: object) -> None:
        event.unregister("numba:compile", self)


@functools.cache
def cache_folder(source: Path) -> Path | None:
    """A folder named for all that the code in `source` depends on.

    numba's own check sees neither an edit to a callee in another file nor bounds checking, and
    two kinds of machine that share a home folder could race for one file.
    """
    root = cache_root()
    if root is None:
        return None
    digest = xxhash.xxh3_64(_toolchain())
    sources = [source]
    for path in sources:
        text, imported = _read_module(path)
        digest.update(text)
        sources.extend(module for module in imported if module not in sources)
    return root / digest.hexdigest()


@functools.cache
def _toolchain() -> bytes:
    features = llvmlite.binding.get_host_cpu_features().flatten()
    parts = (sys.version, numba.__version__, numba.config.BOUNDSCHECK, processor(), features)
    return repr(parts).encode()


@functools.cache
def _read_module(path: Path) -> tuple[bytes, list[Path]]:
    """A module's text, and the files of the gpsfs modules that it imports."""
    text = path.read_bytes()
    names = dict.fromkeys(name.decode().replace(".", "/") for name in _IMPORT.findall(text))
    files = (_PACKAGE_PARENT / f"{name}.py" for name in names)
    return text, [file for file in files if file.exists()]
