"""One frozen, validated description of a run."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import yaml

from gpsfs.config.entries import Entry, Marker, entries_of, format_key
from gpsfs.config.errors import Fault, InputError, Origin
from gpsfs.config.parameters import Parameters
from gpsfs.config.reference import KeyHelp, keys_of
from gpsfs.config.settings import Settings
from gpsfs.config.sources import file_hash
from gpsfs.config.validation import is_foreign, validate
from gpsfs.gp.problem import Problem, ProblemKind
from gpsfs.problems import find_problem, is_built_in
from gpsfs.runs.configuration.aliases import POPSIZE, settle_aliases
from gpsfs.runs.configuration.lilgp_keys import without_absent_trees
from gpsfs.runs.configuration.settings import RunSettings

_DATA, _WATCHED_SEED = "problem/data", 1


@dataclass(frozen=True)
class RunConfig:
    problem_kind: ProblemKind  # first, since another process needs it loaded to unpickle `app`
    settings: RunSettings
    app: Settings
    inputs: dict[str, tuple[str, str]]  # key: the path and SHA-256 of a file that the run reads
    parameters: Parameters
    warnings: tuple[str, ...]

    def make_problem(self) -> Problem:
        """Late in a batch, the data may no longer be what was checked."""
        problem = self.problem_kind(self.app, self.settings.random_seed)
        for key, (file, digest) in self.inputs.items():
            if key.startswith("app.") and file_hash(Path(file)) != digest:
                raise InputError(Fault(f"{file} has changed since the command started", key))
        return problem.for_tuning() if self.settings.tune.enabled else problem

    @property
    def has_problem_object(self) -> bool:
        """Whether the problem was passed from Python, and so has no file."""
        return self.settings.problem.startswith("python:")

    def input_files(self) -> list[str]:
        """Those inputs that are files."""
        others = (_DATA, "problem") if self.has_problem_object else (_DATA,)
        return [file for key, (file, _) in self.inputs.items() if key not in others]

    def as_values(self) -> dict[str, Any]:
        """The resolved settings, with the problem itself if it was passed from Python."""
        return self.resolved() | ({"problem": self.problem_kind} if self.has_problem_object else {})

    def with_seed(self, seed: int) -> "RunConfig":
        return replace(self, settings=self.settings.model_copy(update={"random_seed": seed}))

    def resolved(self) -> dict[str, Any]:
        """Every setting, defaults included, so that a change of default can't change a run."""
        general, app = (
            _tidy(model.model_dump(mode="json", by_alias=True, exclude_none=True))
            for model in (self.settings, self.app)
        )
        return {"problem": general.pop("problem"), **({"app": app} if app else {}), **general}

    def to_yaml(self) -> str:
        return yaml.safe_dump(self.resolved(), sort_keys=False, allow_unicode=True, width=1000)


def differences(old: dict[str, Any], new: dict[str, Any]) -> dict[str, str]:
    """The keys that differ between two resolved settings, with their old values."""
    before, after = (
        {format_key(path): value for path, value, *_ in entries_of(values, Origin(""))}
        for values in (old, new)
    )
    changed = (key for key in before | after if before.get(key) != after.get(key))
    return {
        key: value if isinstance(value := before.get(key), str) else "not set" for key in changed
    }


def known_keys(problem_kind: ProblemKind | None) -> list[KeyHelp]:
    general = list(keys_of(RunSettings))
    general.insert([known.key for known in general].index("pop_size") + 1, POPSIZE)
    return general + list(keys_of(problem_kind.settings_model, "app.") if problem_kind else ())


def configure(given: Parameters) -> RunConfig:
    """Check everything that can be checked without running, and report all faults at once."""
    config = resolve(given)
    data = _data_as_input(config)
    try:
        problem = config.make_problem()
        if reduced := without_absent_trees(given, len(problem.language.trees)):
            config = resolve(reduced)
        faults = list(config.settings.search_faults(problem))
    except InputError as error:
        faults = error.faults
    if faults:
        raise config.parameters.locate(faults)
    config.inputs.update(data)
    return config


def _data_as_input(config: RunConfig) -> dict[str, tuple[str, str]]:
    """A user's problem may read files that no key names, so its data counts as an input.

    That is the data under one fixed seed, since all runs of a batch have the same inputs.
    """
    if is_built_in(config.settings.problem):
        return {}
    from gpsfs.compiler.user_code.fingerprint import data_fingerprint

    try:
        digest = data_fingerprint(config.with_seed(_WATCHED_SEED).make_problem())
    except InputError:  # if it fails for the run's own seed too, that is reported
        return {}
    return {_DATA: (f"the data of {config.settings.problem}", digest)} if digest else {}


def resolve(given: Parameters) -> RunConfig:
    """Check each key, without making the problem."""
    if given.get("factors") and given.get("seeds"):
        raise given.locate([Fault("this is a study; run it with `gpsfs study`", "factors")])
    faults: list[Fault] = []
    name, problem_kind, sources = given.get("problem"), None, tuple[Path, ...]()
    try:
        if name is not None:
            name, problem_kind, sources = find_problem(name)
    except ValueError as error:
        faults.append(Fault(str(error), "problem"))
    known = [each.key for each in known_keys(problem_kind)]
    foreign = {entry: None for entry in given.entries() if _is_foreign(entry, known, problem_kind)}
    parameters = given.without(foreign.keys())
    faults += settle_aliases(parameters)

    values = parameters.get() | ({"problem": str(name)} if name else {})
    app_values = values.pop("app", {})
    settings = _collect(faults, RunSettings, values, known, ())
    app: Any = problem_kind and _collect(
        faults, problem_kind.settings_model, app_values, known, ("app",)
    )
    if faults or not problem_kind:
        refusal = parameters.locate(faults)
        for warning in islice(_ignored(foreign), 10):
            refusal.add_note(f"warning: {warning}")
        raise refusal

    warnings = (*_ignored(foreign), *_without_effect(parameters, settings))
    config = RunConfig(
        problem_kind, settings, app, dict(_inputs(sources, app)), parameters, warnings
    )
    if config.has_problem_object:
        from gpsfs.compiler.user_code.fingerprint import fingerprint

        config.inputs["problem"] = (settings.problem, fingerprint(problem_kind))
    return config


def _is_foreign(entry: Entry, known: list[str], problem_kind: ProblemKind | None) -> bool:
    key = format_key(entry.path)
    if not entry.may_be_foreign or key.startswith(tuple(f"{name}." for name in known)):
        return False
    return (entry.path[0] != "app" or problem_kind is not None) and is_foreign(key, known)


def _collect(faults: list[Fault], model: Any, *arguments: Any) -> Any:
    try:
        return validate(model, *arguments)
    except InputError as error:
        faults += error.faults
        return None


def _ignored(foreign: Iterable[Entry]) -> Iterator[str]:
    for entry in foreign:
        if entry.value is not Marker.DEFAULT:
            yield str(Fault("unknown key, ignored", format_key(entry.path), entry.origin))


def _without_effect(parameters: Parameters, settings: RunSettings) -> Iterator[str]:
    yield from map(str, parameters.warnings)
    if settings.checkpoint.compress:
        yield "checkpoint.compress is a shell command, which gpsfs never runs"
    if settings.migration.topology and settings.multiple.subpops == 1:
        yield "migration has no effect with one subpopulation; set multiple.subpops"
    for name in ("sfs", "tune"):
        given = (parameters.get(name) or {}).keys() - {"labels"}
        if given and "enabled" not in given:
            yield f"{name}.{min(given)} has no effect without {name}.enabled"
    for name in parameters.get("search") or {}:
        if parameters.layer(f"tune.{name}") > parameters.layer(f"search.{name}"):
            yield f"tune.{name} has no effect, since search.{name} is set"


def _inputs(sources: tuple[Path, ...], app: Settings) -> Iterator[tuple[str, tuple[str, str]]]:
    fields = type(app).model_fields
    paths = {
        f"app.{fields[name].alias or name}": value for name, value in app if isinstance(value, Path)
    }
    paths |= {
        f"problem/{number}" if number else "problem": path for number, path in enumerate(sources)
    }
    for key, path in paths.items():
        yield key, (str(path), file_hash(path))


def _tidy(value: Any) -> Any:
    """Leave out empty groups, and join `tree` and `[0]` into one key."""
    if isinstance(value, list):
        return [_tidy(inner) for inner in value]
    if not isinstance(value, dict):
        return value
    tidy: dict[str, Any] = {}
    for name, inner in value.items():
        inner = _tidy(inner)
        if isinstance(inner, dict) and all(step.startswith("[") for step in inner):
            tidy |= {name + step: numbered for step, numbered in inner.items()}
        else:
            tidy[name] = inner
    return tidy
