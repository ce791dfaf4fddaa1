"""One frozen, validated description of a run, and how parameters become one."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import yaml

from gpsfs.config.entries import OBJECT_PREFIX, KeyPath
from gpsfs.config.errors import Fault, InputError
from gpsfs.config.parameters import Parameters
from gpsfs.config.settings import Settings
from gpsfs.config.sources import file_hash
from gpsfs.config.validation import validate
from gpsfs.engine.tuning.settings import TuneMethod
from gpsfs.gp.problem import Problem, ProblemKind
from gpsfs.problems import FoundProblem, find_problem, is_built_in
from gpsfs.runs.configuration.aliases import settle_aliases
from gpsfs.runs.configuration.inputs import (
    PLUGINS_KEY,
    PROBLEM_DATA_KEY,
    PROBLEM_KEY,
    HashedInput,
    Inputs,
    hash_input_files,
    indirect_inputs,
    is_data,
    named_inputs,
)
from gpsfs.runs.configuration.lilgp_keys import without_absent_trees
from gpsfs.runs.configuration.plugin_keys import load_plugins
from gpsfs.runs.configuration.reference import known_keys
from gpsfs.runs.configuration.resolved import plain_values
from gpsfs.runs.configuration.settings import RunSettings
from gpsfs.runs.configuration.unused_keys import (
    foreign_entries,
    foreign_key_warnings,
    no_effect_warnings,
    other_method_warnings,
    size_price_warnings,
)

AnySettings = TypeVar("AnySettings", bound=Settings)

# A problem's data is hashed under one fixed seed, since all runs of a batch have the same inputs.
_SEED_OF_HASHED_DATA = 1
_MOST_WARNINGS_IN_ERROR = 10
_YAML_WIDTH = 1000  # so that a long value stays on its line


@dataclass(frozen=True)
class RunConfig:
    """The checked parameters of a run. `gpsfs.load` makes one, and `gpsfs.run` takes it."""

    problem_kind: ProblemKind  # first, since another process needs it loaded to unpickle `app`
    settings: RunSettings  # the general keys
    app: Settings  # the problem's own keys
    inputs: Inputs  # the files and data that the run reads
    parameters: Parameters  # the keys as they were written, with their files and lines
    warnings: tuple[str, ...]
    plugins: tuple[Any, ...] = ()  # each file's path, or the object that was passed from Python
    plugin_names: frozenset[str] = frozenset()  # of the methods that those have

    def make_problem(self) -> Problem:
        """Return a new instance of the problem, or raise an `InputError` if its files changed.

        A run late in a batch may start long after the files were checked.
        """
        problem = self.problem_kind(self.app, self.settings.random_seed)
        for key, (file, digest) in self.inputs.items():
            if key.startswith("app.") and file_hash(Path(file)) != digest:
                raise InputError(Fault(f"{file} has changed since the command started", key))
        if self.settings.tune.method_for(problem) is TuneMethod.LEAST_SQUARES:
            return problem.for_tuning()
        return problem

    @property
    def has_problem_object(self) -> bool:
        """Whether the problem was passed from Python, and so has no file."""
        return self.settings.problem.startswith(OBJECT_PREFIX)

    @property
    def has_python_objects(self) -> bool:
        """Whether the problem or any plug-in was passed from Python."""
        return self.has_problem_object or any(callable(plugin) for plugin in self.plugins)

    def input_files(self) -> list[str]:
        """Return the paths of those inputs that are files."""
        names = [each.name for key, each in self.inputs.items() if not is_data(key)]
        return [name for name in names if not name.startswith(OBJECT_PREFIX)]

    def as_values(self) -> dict[str, Any]:
        """Return the resolved settings, with the very objects that were passed from Python."""
        values = self.resolved()
        if self.has_problem_object:
            values["problem"] = self.problem_kind
        if self.plugins:
            values[PLUGINS_KEY] = list(self.plugins)
        return values

    def with_seed(self, seed: int) -> "RunConfig":
        """Return a copy that has another random seed."""
        return replace(self, settings=self.settings.model_copy(update={"random_seed": seed}))

    def resolved(self) -> dict[str, Any]:
        """Return every setting, defaults included, so that a new default can't change a run."""
        general = plain_values(self.settings)
        app = plain_values(self.app)

        # The problem and its keys come first, where a reader looks for them.
        values = {"problem": general.pop("problem")}
        if app:
            values["app"] = app
        return values | general

    def to_yaml(self) -> str:
        """Return the resolved settings as the text of a parameter file."""
        return yaml.safe_dump(
            self.resolved(), sort_keys=False, allow_unicode=True, width=_YAML_WIDTH
        )


def configure(given: Parameters) -> RunConfig:
    """Check all that can be checked without running. An `InputError` has all faults at once."""
    config = resolve(given)
    problem_data = hash_problem_data(config)
    try:
        problem = config.make_problem()
        # Only now is it known which trees there are, and so which of lil-gp's keys are spare.
        reduced = without_absent_trees(given, trees=len(problem.language.trees))
        if reduced is not None:
            config = resolve(reduced)
        faults = list(config.settings.search_faults(problem))
    except InputError as error:
        faults = error.faults
    if faults:
        raise config.parameters.located_error(faults)

    if problem_data is not None:
        config.inputs[PROBLEM_DATA_KEY] = problem_data
    settings = _with_objectives_named(config.settings, problem)
    warnings = (
        *config.warnings,
        *other_method_warnings(settings.tune, problem),
        *size_price_warnings(settings),
    )
    return replace(config, settings=settings, warnings=warnings)


def _with_objectives_named(settings: RunSettings, problem: Problem) -> RunSettings:
    """With the key set, it is known without the problem whether a run writes a front."""
    if settings.objectives is not None or len(problem.objectives) == 1:
        return settings
    names = [objective.name for objective in problem.objectives]
    return settings.model_copy(update={"objectives": names})


def hash_problem_data(config: RunConfig) -> HashedInput | None:
    """A user's problem may read files that no key names, so its data counts as an input."""
    if is_built_in(config.settings.problem):
        return None
    from gpsfs.compiler.user_code.fingerprint import data_fingerprint

    try:
        digest = data_fingerprint(config.with_seed(_SEED_OF_HASHED_DATA).make_problem())
    except InputError:  # if it fails for the run's own seed too, that is reported
        return None
    if not digest:
        return None
    return HashedInput(f"the data of {config.settings.problem}", digest)


def resolve(given: Parameters) -> RunConfig:
    """The first half of `configure`: check each key, without making the problem."""
    if given.get("factors") and given.get("seeds"):
        raise given.located_error([Fault("this is a study; run it with `gpsfs study`", "factors")])

    try:
        plugins = load_plugins(given)  # first, so that the problem's modules are the last installed
    except ValueError as error:
        # Every key that names one of them would be a further fault.
        raise given.located_error([Fault(str(error), PLUGINS_KEY)]) from None

    faults: list[Fault] = []
    problem = _find_given_problem(given, faults)
    known = [each.key for each in known_keys(problem.kind if problem else None)]
    foreign = foreign_entries(given, known, is_problem_known=problem is not None)
    parameters = given.without(set(foreign))
    faults += settle_aliases(parameters)

    values = dict(parameters.get())
    problem_name = problem.name if problem else given.get("problem")
    if problem_name:
        values["problem"] = str(problem_name)
    values[PLUGINS_KEY] = plugins.names or None
    app_values = values.pop("app", {})
    settings = _validated(RunSettings, values, known, faults, context=plugins.methods)
    app = None
    if problem is not None:
        app = _validated(problem.kind.settings_model, app_values, known, faults, under=("app",))

    warnings = foreign_key_warnings(foreign)
    if faults or problem is None or settings is None or app is None:
        refusal = parameters.located_error(faults)
        for warning in warnings[:_MOST_WARNINGS_IN_ERROR]:
            refusal.add_note(f"warning: {warning}")
        raise refusal
    warnings += map(str, parameters.warnings)
    warnings += no_effect_warnings(parameters, settings)

    inputs = hash_input_files(app, problem.sources)
    if settings.problem.startswith(OBJECT_PREFIX):
        from gpsfs.compiler.user_code.fingerprint import fingerprint

        inputs[PROBLEM_KEY] = HashedInput(settings.problem, fingerprint(problem.kind))
    inputs |= plugins.inputs
    inputs = named_inputs(inputs) | indirect_inputs(inputs)
    return RunConfig(
        problem.kind,
        settings,
        app,
        inputs,
        parameters,
        warnings=tuple(warnings),
        plugins=tuple(plugins.values),
        plugin_names=frozenset(name for of_kind in plugins.methods.values() for name in of_kind),
    )


def _find_given_problem(given: Parameters, faults: list[Fault]) -> FoundProblem | None:
    """Return the problem that is named, if any. One that can't be found adds to `faults`."""
    name = given.get("problem")
    if name is None:
        return None
    try:
        return find_problem(name)
    except ValueError as error:
        faults.append(Fault(str(error), "problem"))
        return None


def _validated(
    model: type[AnySettings],
    values: Any,
    known: list[str],
    faults: list[Fault],
    under: KeyPath = (),
    context: Any = None,
) -> AnySettings | None:
    """Return the settings as `validate` does, or add what is wrong to `faults` and return None."""
    try:
        return validate(model, values, known, under, context)
    except InputError as error:
        faults.extend(error.faults)
        return None
