"""Compiling a function that only compiled code calls, without making machine code of it.

numba optimises each function together with all that it calls, and makes machine code of the whole.
So code that lies five calls deep is compiled six times, though only the kernel's copy ever runs.
Leaving that work to the kernel halves the time of a first run.
"""

from typing import Any

from gpsfs.jit.internals import Compiler, JITCodeLibrary


class _NoMachineCode:
    """Stands for a library's code generator where numba would look for the machine code."""

    def __init__(self, codegen: Any) -> None:
        self._codegen = codegen

    def __getattr__(self, name: str) -> Any:
        return getattr(self._codegen, name)

    def set_env(self, name: str, environment: Any) -> None:
        """Only code that handles Python's objects has a use for its environment."""


class _LibraryForLinking(JITCodeLibrary):  # type: ignore[misc]
    """One function in LLVM's own language, with those that it calls."""

    @property
    def codegen(self) -> _NoMachineCode:
        return _NoMachineCode(self._codegen)

    def _optimize_final_module(self) -> None:
        """The kernel into which it is linked does that."""

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class CompilerForLinking(Compiler):  # type: ignore[misc]
    """numba's usual passes, which end in such a library."""

    def compile_extra(self, function: Any) -> Any:
        codegen = self.state.targetctx.codegen()
        self.state.library = _LibraryForLinking(codegen, function.__qualname__)
        return super().compile_extra(function)
