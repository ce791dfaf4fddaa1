"""A study's combinations of levels, each with its validated configuration and its folder."""

import re
from collections.abc import Iterable
from itertools import product
from pathlib import Path, PurePosixPath
from typing import NamedTuple, TypeAlias

import xxhash

from gpsfs.config.entries import KeyEntry
from gpsfs.config.errors import Fault, InputError, raise_faults
from gpsfs.config.parameters import Parameters
from gpsfs.config.sources import add_entries, add_values
from gpsfs.runs.configuration.config import RunConfig, configure
from gpsfs.runs.execution.resuming import ApplyOverrides
from gpsfs.study.study_file import StudyFile

# A level for each factor, such as {"order": "eig6", "algorithm": "OneGP"}.
Levels: TypeAlias = dict[str, str]

_STUDY_DEFAULTS = {"checkpoint.seconds": 10, "output.lilgp_files": False, "output.basename": "run"}

# A character that a file system might refuse or change.
_UNSAFE_CHARACTER = re.compile(
    r"[^\w.,+±@-]"  # all but letters, digits and a few signs
    r"|[^\0-\u07ff]"  # one that takes more than two bytes in UTF-8
    r"|\.$"  # a dot at the end, which Windows drops
)
# In characters of up to two bytes. It keeps "factor=level" within a file name's 255 bytes.
_LONGEST_SAFE_NAME = 60
_BARE_VALUES = ("on", "off", "true", "false", "yes", "no", "none")


class Combination(NamedTuple):
    """One level of each factor, and the settings of the runs that are made with them."""

    levels: Levels
    config: RunConfig

    @property
    def folder(self) -> PurePosixPath:
        """Where its runs go within the study's folder, such as `algorithm=OneGP/order=eig6`.

        The factors are in alphabetical order, so that rearranging the study file moves nothing.
        """
        folder = PurePosixPath()
        for factor, level in sorted(self.levels.items()):
            folder /= f"{_safe_name(factor)}={_safe_name(level)}"
        return folder


def _safe_name(name: str) -> str:
    """A name that any system takes. One that had to be changed ends in a hash of the original."""
    safe = _UNSAFE_CHARACTER.sub("_", name)
    if safe == name and len(name) <= _LONGEST_SAFE_NAME:
        return name
    ending = f"~{xxhash.xxh32_hexdigest(name.encode())}"
    return safe[: _LONGEST_SAFE_NAME - len(ending)] + ending


def describe_levels(levels: Levels) -> str:
    """The levels as messages and the report show them: "order = eig6, algorithm = OneGP"."""
    return ", ".join(f"{factor} = {level}" for factor, level in levels.items())


def level_label(factor: str, level: str) -> str:
    """A level such as "eig6" speaks for itself, but one such as "300" or "on" needs its factor."""
    if not level or (level[0].isalpha() and level.lower() not in _BARE_VALUES):
        return level
    return f"{factor} = {level}"


def other_levels(levels: Levels, factor: str | None) -> tuple[tuple[str, str], ...]:
    """The pairs of factor and level without one factor's, as a key for a dictionary."""
    return tuple((name, level) for name, level in levels.items() if name != factor)


def make_combinations(study_file: StudyFile, apply_overrides: ApplyOverrides) -> list[Combination]:
    """Every combination of the factors' levels, with the last factor changing fastest.

    `apply_overrides` lays the command's own settings, such as those of `-p`, over each. All are
    validated, and an InputError names each fault once, with the first combination that has it.
    """
    base = Parameters()
    add_values(base, _STUDY_DEFAULTS, "a study's defaults")
    add_entries(base, _includes(study_file.common), Path(study_file.source))

    combinations = []
    faults: list[Fault] = []
    for level_names in product(*study_file.factors.values()):
        levels = dict(zip(study_file.factors, level_names, strict=True))
        try:
            parameters = _parameters_of(levels, base, study_file)
            apply_overrides(parameters)
            combinations.append(Combination(levels, configure(parameters)))
        except InputError as error:
            new_faults = [fault for fault in error.faults if fault not in faults]
            faults += new_faults
            if new_faults and levels:
                faults.append(Fault(f"in the combination {describe_levels(levels)}"))
    raise_faults(faults)
    return combinations


def _parameters_of(levels: Levels, base: Parameters, study_file: StudyFile) -> Parameters:
    """The parameters of one combination, as layers over a copy of `base`.

    First come the files that the levels include, then the keys under the study file's `set`, and
    last the levels' own keys. The files come first since they would otherwise undo single keys.
    """
    parameters = base.without(dropped=set())  # a copy
    parameters.main_file = study_file.source
    entries_by_level = [study_file.factors[factor][level] for factor, level in levels.items()]

    includes = []
    for entries in entries_by_level:
        includes += _includes(entries)
    add_entries(parameters, includes, Path(study_file.source))

    for entries in [study_file.common, *entries_by_level]:
        parameters.apply(entry for entry in entries if not _is_include(entry))
    return parameters


def _includes(entries: Iterable[KeyEntry]) -> list[KeyEntry]:
    return [entry for entry in entries if _is_include(entry)]


def _is_include(entry: KeyEntry) -> bool:
    return entry.path[0] == "include"


def combination_warnings(combinations: list[Combination]) -> list[str]:
    """Each warning about the settings once, and one more if two combinations are the same."""
    warnings: list[str] = []
    for combination in combinations:
        warnings += combination.config.warnings
    warnings = list(dict.fromkeys(warnings))

    names_by_settings: dict[str, str] = {}
    for combination in combinations:
        settings = repr(combination.config.resolved())
        name = describe_levels(combination.levels)
        if settings in names_by_settings:
            warnings.append(f"{name} has the same settings as {names_by_settings[settings]}")
            break
        names_by_settings[settings] = name
    return warnings


def default_compared_factor(factors: list[str], combinations: list[Combination]) -> str | None:
    """The factor to compare where the file names none: the last that leaves the problem alone."""
    for factor in reversed(factors):
        if not _changes_the_problem(factor, combinations):
            return factor
    return None


def _changes_the_problem(factor: str, combinations: list[Combination]) -> bool:
    """Whether two combinations that differ only in this factor differ in `problem` or `app`."""
    first_problems: dict[object, object] = {}
    for combination in combinations:
        problem = (combination.config.settings.problem, repr(combination.config.app))
        first = first_problems.setdefault(other_levels(combination.levels, factor), problem)
        if problem != first:
            return True
    return False
