"""The compile policy: how functions are compiled, and where the machine code is kept.

Mark a function with `@kernel` if Python calls it, and with `@helper` or `@inlined` if only compiled
code does.

Compiled code never allocates: its caller hands it every array. numba's reference counting is
therefore off, and passing a named tuple of arrays costs nothing. `fastmath` stays off, because it
removes NaN checks.

Machine code is cached in a folder that is named for the text of the kernel's module, and of all the
gpsfs modules that it imports, directly or not. Those are found from the lines that start with
`from gpsfs.x.y import`, so compiled code must import what it uses in that way.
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
from numba.extending import register_jitable
from numpy.typing import NDArray

from gpsfs.jit.internals import FunctionCache, config, event, rtsys
from gpsfs.jit.linking import CompilerForLinking

Array: TypeAlias = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

# Casts to 64-bit integers. An unsigned index spares numba's test for negative ones.
signed: Callable[[Any], int] = cast(Any, np.int64)
unsigned: Callable[[Any], int] = cast(Any, np.uint64)

# `_nrt` is numba's runtime, which allocates arrays and counts the references to them. With NumPy's
# error model, a division by zero gives infinity or NaN, and no exception.
KERNEL_OPTIONS = {"_nrt": False, "error_model": "numpy"}
CALLEE_OPTIONS = KERNEL_OPTIONS | {"no_cfunc_wrapper": True, "pipeline_class": CompilerForLinking}

_PACKAGE = Path(__file__).parents[1]
_GPSFS_IMPORT = re.compile(rb"^from (gpsfs[\w.]*) import", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It is cached on disk and releases the GIL.

    A user's kernel is not cached, since the cache's key would miss an edit to what it uses.
    """
    if _is_own(function):
        return cached_kernel(function, KERNEL_OPTIONS)
    return cast(Function, numba.njit(nogil=True, **KERNEL_OPTIONS)(function))


def helper(function: Function) -> Function:
    """Let compiled code call a function."""
    return cast(Function, register_jitable(forceinline=False, **_options_of(function))(function))


def inlined(function: Function) -> Function:
    """Let compiled code call a small, hot function without the cost of a call."""
    return cast(Function, register_jitable(forceinline=True, **_options_of(function))(function))


def _options_of(callee: Callable[..., Any]) -> dict[str, Any]:
    """A user's function is compiled in full, since it may print."""
    return CALLEE_OPTIONS if _is_own(callee) else KERNEL_OPTIONS


def _is_own(function: Callable[..., Any]) -> bool:
    return Path(function.__code__.co_filename).is_relative_to(_PACKAGE)


def cached_kernel(function: Function, options: dict[str, Any]) -> Function:
    """Return a kernel that is compiled with these options of numba, and cached on disk."""
    compiled = numba.njit(nogil=True, **options)(function)
    folder = cache_folder(Path(function.__code__.co_filename))
    if folder is not None:
        compiled._cache = _KernelCache(function, folder, allocates=options["_nrt"])
    return cast(Function, compiled)


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """numba's cache of one function, kept in `folder`. A fault of the disk never ends a run."""

    def __init__(self, function: Callable[..., Any], folder: Path, allocates: bool) -> None:
        self._allocates = allocates

        # numba reads its setting for the folder as a cache is made. The setting is then put back,
        # so that the user's own numba code keeps its cache where it was.
        users_folder = config.CACHE_DIR
        config.CACHE_DIR = str(folder)
        try:
            super().__init__(function)
        finally:
            config.CACHE_DIR = users_folder

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Return the machine code for these types of arguments, or None if it must be compiled.

        numba's own method first sets its compiler up. That takes a third of a second, and loading
        needs none of it but the runtime.
        """
        if self._allocates:
            rtsys.initialize(context)

        load = self._load_overload  # outside the `try`, which must not hide that it is gone
        try:
            return load(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Save machine code if that is possible. A full disk only costs a compile next time."""
        with suppress(OSError):
            super().save_overload(signature, compiled)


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


@functools.cache
def cache_folder(source: Path) -> Path | None:
    """The folder for the machine code of the file `source`, or None if there is no cache.

    Its name is a hash of all that the code depends on. numba's own check sees neither an edit to a
    callee in another file nor bounds checking, and two kinds of machine that share a home folder
    could race for one file.
    """
    root = cache_root()
    if root is None:
        return None

    digest = xxhash.xxh3_64(_toolchain())
    for path in _with_imported_files(source):
        digest.update(_text_of(path))
    return root / digest.hexdigest()


def _with_imported_files(source: Path) -> list[Path]:
    """`source`, and the files of all the gpsfs modules that it imports, directly or not."""
    files = [source]
    known = {source}
    for path in files:  # the list grows as it is read
        for imported in _imported_files(path):
            if imported not in known:
                known.add(imported)
                files.append(imported)
    return files


@functools.cache
def _imported_files(path: Path) -> list[Path]:
    """The files of the gpsfs modules that one file imports."""
    modules = _GPSFS_IMPORT.findall(_text_of(path))
    files = [_file_of(module.decode()) for module in modules]
    return [file for file in files if file is not None]


@functools.cache
def _file_of(module: str) -> Path | None:
    """The file of a gpsfs module, or None for a package, which holds no code."""
    file = _PACKAGE.parent / (module.replace(".", "/") + ".py")
    return file if file.exists() else None


@functools.cache
def _text_of(path: Path) -> bytes:
    """A file's text. It is read once, though many kernels' modules import it."""
    return path.read_bytes()


@functools.cache
def _toolchain() -> bytes:
    """All that machine code depends on besides its source."""
    features = llvmlite.binding.get_host_cpu_features().flatten()
    parts = (sys.version, numba.__version__, config.BOUNDSCHECK, processor_model(), features)
    return repr(parts).encode()


def processor_model() -> str:
    """The processor model that code is compiled for."""
    return str(llvmlite.binding.get_host_cpu_name())


class CompileTimer(event.Listener):  # type: ignore[misc]
    """A context that calls `notify` once if anything is compiled in it, and sums the `seconds`."""

    def __init__(self, notify: Callable[[], None]) -> None:
        self.seconds = 0.0
        self._notify = notify
        self._has_notified = False
        self._start_times: list[float] = []  # a stack, since compiles of callees nest

    def on_start(self, _: object) -> None:
        """numba calls this when it starts to compile a function."""
        if not self._has_notified:
            self._notify()
            self._has_notified = True
        self._start_times.append(time.monotonic())

    def on_end(self, _: object) -> None:
        """numba calls this when it is done with one. A callee's time is part of its caller's."""
        started = self._start_times.pop()
        if not self._start_times:
            self.seconds += time.monotonic() - started

    def __enter__(self) -> Self:
        event.register("numba:compile", self)
        return self

    def __exit__(self, *_: object) -> None:
        event.unregister("numba:compile", self)
