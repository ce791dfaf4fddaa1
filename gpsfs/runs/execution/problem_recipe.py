"""What another process, perhaps on another machine, needs in order to set up a run's problem."""

import sys
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from gpsfs.config.errors import InputError
from gpsfs.config.parameters import Parameters
from gpsfs.config.sources import file_hash
from gpsfs.gp.problem import Problem
from gpsfs.runs.configuration.config import RunConfig, hash_problem_data
from gpsfs.runs.configuration.inputs import PROBLEM_DATA_KEY, PROBLEM_KEY
from gpsfs.runs.configuration.settings import RunSettings


class ProblemRecipe:
    """The part of a run's configuration that makes its problem. It is made to be pickled.

    The settings of the search are left out, so that whoever only evaluates needs no plug-ins.
    """

    def __init__(self, config: RunConfig) -> None:
        settings = RunSettings.model_construct(
            problem=config.settings.problem,
            max_generations=0,
            random_seed=config.settings.random_seed,
            tune=config.settings.tune,
        )
        inputs = {
            key: each
            for key, each in config.inputs.items()
            if key.startswith(("app.", PROBLEM_KEY))
        }
        self._config = replace(
            config, settings=settings, inputs=inputs, parameters=Parameters(), plugins=()
        )
        # A problem's file checks its own modules. One from Python has its modules sent by name.
        self._module_hashes = _hashes_of_users_modules() if config.has_problem_object else {}

    def input_files(self) -> list[str]:
        """The problem's code and data, as far as it names them."""
        return self._config.input_files()

    def make_problem(self) -> Problem:
        """Set the problem up. It is an InputError if one of its `input_files` has changed."""
        return self._config.make_problem()

    def make_checked_problem(self) -> Problem:
        """As `make_problem`, but first compare what the problem finds here by itself."""
        if self._config.has_problem_object:
            self._check_modules()
        else:
            self._check_data()
        return self.make_problem()

    def _check_modules(self) -> None:
        for name, digest in _hashes_of_users_modules().items():
            if self._module_hashes.get(name, digest) != digest:
                file = sys.modules[name].__file__
                raise InputError(f"{file} differs from the module {name} that the run has")

    def _check_data(self) -> None:
        expected = self._config.inputs.get(PROBLEM_DATA_KEY)
        found = hash_problem_data(self._config) if expected else None
        if found and found != expected:
            raise InputError(f"{found.name} differs from what the run has read")


def _hashes_of_users_modules() -> dict[str, str]:
    """The hash of each of the user's files that this process has imported, by the module's name."""
    from gpsfs.compiler.user_code.origin import is_users_file

    hashes = {}
    for name, module in list(sys.modules.items()):
        if name.startswith("__") or not isinstance(module, ModuleType):  # such as __main__
            continue
        file = vars(module).get("__file__")
        if file and is_users_file(file) and file.endswith(".py") and Path(file).is_file():
            hashes[name] = file_hash(Path(file))
    return hashes
