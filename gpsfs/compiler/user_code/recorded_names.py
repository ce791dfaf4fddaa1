"""The names under which gpsfs's own classes and functions enter a digest.

A digest holds a library's class or function by its module and its name, and run folders keep such
digests. If `gpsfs.Task` entered under the module where it happens to live, moving that module
would make every user's problem look edited. So each of these has a fixed name, which need not be
one that can be imported. Never change a recorded name; tests/compiler/test_recorded_digests.py
checks them.
"""

from typing import Any

from gpsfs.compiler.task import Task
from gpsfs.gp.language import Constant, Grammar, Language, Primitive

# The names that `gpsfs` exports, by their recorded module.
_PUBLIC_NAMES = {
    "gpsfs.api": [
        "evaluate",
        "export",
        "load",
        "load_program",
        "predict",
        "read_result",
        "report",
        "resume",
        "run",
        "run_in_memory",
        "run_seeds",
        "run_study",
    ],
    "gpsfs.config.errors": ["InputError", "UserCodeError"],
    "gpsfs.gp.fitting": ["Fitting"],
    "gpsfs.gp.language": ["Constant", "Language", "Primitive", "Tree"],
    "gpsfs.gp.problem": ["Description", "Problem", "Table"],
    "gpsfs.problems.plain.definition": ["problem"],
    "gpsfs.problems.plain.task": ["Adf", "Choice", "Task", "Uniform", "primitive"],
    "gpsfs.runs.config": ["RunConfig"],
    "gpsfs.runs.control": ["Progress"],
    "gpsfs.runs.result": ["Result"],
}

# What a user's objects hold without naming it: the recorded module and name, by the present name.
_INTERNAL_NAMES = {
    "ProblemFunction": ("gpsfs.problems.plain.definition", "Definition"),
    "FileProblem": ("gpsfs.problems.loading", "FileProblem"),
    Grammar.__qualname__: ("gpsfs.gp.language", "Grammar"),
    Constant(low=0, high=1).read.__qualname__: ("gpsfs.gp.language", "_finite"),
}

# Fields that these classes lacked in 0.2.0. They enter a digest only where they are set.
_LATER_FIELDS = {
    Primitive: ("commutative", "associative"),
    Task: ("maximize", "objectives", "scores"),
}


def recorded_name(module: str | None, name: str) -> tuple[str | None, str]:
    """The module and the name that a digest holds for a class or function of a library.

    Only those of gpsfs that a user can get without naming their module differ from the real ones.
    """
    if not str(module).startswith("gpsfs."):
        return module, name
    for recorded_module, names in _PUBLIC_NAMES.items():
        if name in names:
            return recorded_module, name
    return _INTERNAL_NAMES.get(name, (module, name))


def recorded_attributes(value: object, attributes: dict[Any, Any]) -> dict[Any, Any]:
    """The attributes that a digest holds for an object, whose own are given.

    Of gpsfs's public classes only `Language` has more attributes than its documented fields.
    """
    for cls, later_fields in _LATER_FIELDS.items():
        if isinstance(value, cls):
            unset = [name for name in later_fields if not attributes.get(name)]
            return {name: attributes[name] for name in attributes if name not in unset}
    if type(value) is not Language:
        return attributes
    return {
        "grammar": value.grammar,
        "opcodes": value.opcodes,
        "primitives": value.primitives,
        "trees": value.trees,
        "types": value.types,
    }
