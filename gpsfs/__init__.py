"""Compiled, repeatable genetic programming with Structure Fitness Sharing."""

import importlib
from typing import Any

from gpsfs.version import __version__

# The module of each public name. It is imported when the name is first used, so that
# `gpsfs --help` does not wait for numba.
_MODULE_OF = {
    # Running, and reading what was run
    "evaluate": "gpsfs.api.answers",
    "export": "gpsfs.api.answers",
    "load": "gpsfs.api.sources",
    "load_program": "gpsfs.api.answers",
    "predict": "gpsfs.api.answers",
    "read_result": "gpsfs.api.answers",
    "report": "gpsfs.api.studies",
    "resume": "gpsfs.api.running",
    "run": "gpsfs.api.running",
    "run_in_memory": "gpsfs.api.running",
    "run_seeds": "gpsfs.api.running",
    "run_study": "gpsfs.api.studies",
    "RunConfig": "gpsfs.runs.configuration.config",
    "Progress": "gpsfs.runs.execution.control",
    "InMemoryResult": "gpsfs.runs.execution.in_memory",
    "Result": "gpsfs.runs.storage.result",
    # Errors
    "InputError": "gpsfs.config.errors",
    "UserCodeError": "gpsfs.config.errors",
    # A problem in plain Python
    "problem": "gpsfs.compiler.definition",
    "Adf": "gpsfs.compiler.task",
    "Choice": "gpsfs.compiler.task",
    "Task": "gpsfs.compiler.task",
    "Uniform": "gpsfs.compiler.task",
    "primitive": "gpsfs.compiler.task",
    # Methods of one's own
    "hook": "gpsfs.plugins.declaration",
    "migration": "gpsfs.plugins.declaration",
    "operator": "gpsfs.plugins.declaration",
    "selection": "gpsfs.plugins.declaration",
    "sharing": "gpsfs.plugins.declaration",
    "survival": "gpsfs.plugins.declaration",
    "Group": "gpsfs.gp.views.group",
    "TreeView": "gpsfs.gp.views.tree",
    # A problem as a subclass of Problem
    "Fitting": "gpsfs.gp.fitting",
    "Constant": "gpsfs.gp.language",
    "Language": "gpsfs.gp.language",
    "Primitive": "gpsfs.gp.language",
    "Tree": "gpsfs.gp.language",
    "Objective": "gpsfs.gp.objectives",
    "Description": "gpsfs.gp.problem",
    "Problem": "gpsfs.gp.problem",
    "Table": "gpsfs.gp.problem",
}
__all__ = ["__version__", *_MODULE_OF]


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'gpsfs' has no attribute {name!r}")
    module = importlib.import_module(_MODULE_OF[name])
    return getattr(module, name)


def __dir__() -> list[str]:
    return __all__
