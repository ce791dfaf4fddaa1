"""Compiled, repeatable genetic programming with Structure Fitness Sharing."""

import importlib
from typing import Any

from gpsfs.version import __version__

# Imported on first use, so that `gpsfs --help` does not wait for numba.
_HOMES = {
    "api": (
        *("evaluate", "export", "load", "predict", "read_result", "report", "resume"),
        *("run", "run_seeds", "run_study"),
    ),
    "config.errors": ("InputError", "UserCodeError"),
    "gp.fitting": ("Fitting",),
    "gp.language": ("Constant", "Language", "Primitive", "Tree"),
    "gp.problem": ("Description", "Problem", "Table"),
    "compiler.definition": ("problem",),
    "compiler.task": ("Adf", "Choice", "Task", "Uniform", "primitive"),
    "runs.configuration.config": ("RunConfig",),
    "runs.execution.control": ("Progress",),
    "runs.storage.result": ("Result",),
}
__all__ = ["__version__", *(name for names in _HOMES.values() for name in names)]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"gpsfs.{module}"), name)
    raise AttributeError(f"module 'gpsfs' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
