"""The study file: the settings of all runs, the factors, the seeds, and what is compared.

    base: ../params/eig10.yaml     # the parameter file of every run
    set: {max_generations: 200}    # keys that are laid over it
    seeds: 1-30
    factors:
      sfs.enabled: [on, off]
    compare: sfs.enabled           # the factor whose levels are tested against each other
    at: {generation: 100}          # how far into the runs
    scores: [fitness, nodes]       # by what

From Python, a dictionary with the same keys can stand for the file. `factor_reader.py` reads the
factors.
"""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import BeforeValidator

from gpsfs.config.entries import KeyEntry, parse_key
from gpsfs.config.errors import Fault, InputError, Origin, quoted, raise_faults
from gpsfs.config.parameters import Parameters
from gpsfs.config.settings import Settings, group, key, required
from gpsfs.config.sources import MAX_FILE_BYTES, read_bytes
from gpsfs.config.validation import validate
from gpsfs.config.values import Count, Positive, Text, parse_words
from gpsfs.config.yaml_syntax import parse_yaml_nodes
from gpsfs.runs.execution.batch import parse_seeds
from gpsfs.study.factor_reader import MAX_COMBINATIONS, MAX_FACTORS, FactorReader, Factors
from gpsfs.study.study_parts import Part, PythonPart, YamlPart

MAX_RUNS = 200_000

# A misspelt key is answered with the nearest of these.
_KNOWN_KEYS = [
    "base",
    "set",
    "seeds",
    "factors",
    "compare",
    "at.generation",
    "at.evaluations",
    "scores",
]


def _as_list(value: object) -> object:
    """Names may have spaces, so a text is split only at its commas."""
    if isinstance(value, str):
        return [name.strip() for name in value.split(",")]
    return value


_Names = Annotated[tuple[Text, ...], BeforeValidator(_as_list)]


class ComparisonTimes(Settings):
    """The keys under `at`: how far into their runs the levels are compared.

    None means as far as all runs came.
    """

    generation: Count | None = key(None, "Compare at this generation.")
    evaluations: Positive | None = key(None, "Compare at so many evaluations.")


class _StudyOptions(Settings):
    """The keys of a study file that are about the study itself, not about its runs."""

    seeds: Text = required("Such as 1-30.")
    compare: Text | None = key(None, "The factor whose levels are tested against each other.")
    at: ComparisonTimes = group(ComparisonTimes)
    scores: _Names = key((), "What the levels are compared by.")


class StudyFile(NamedTuple):
    """What a study file asks for. The keys that it sets for runs are not yet validated."""

    title: str
    source: str  # its name in messages; the files that it includes are relative to this path
    common: list[KeyEntry]  # for every run: `base` as an include, and the keys under `set`
    factors: Factors
    seeds: list[int]
    compare: str | None  # the factor whose levels are tested, if the file names one
    at: ComparisonTimes
    scores: list[str]  # what the levels are compared by; empty for the default


def read_study_file(path: Path, seeds: str | None = None) -> StudyFile:
    """Read a study file, or raise an InputError with its faults.

    `seeds`, a text such as "1-30", takes the place of the file's.
    """
    nodes = parse_yaml_nodes(read_bytes(path, MAX_FILE_BYTES), str(path))
    return _read_study(YamlPart(nodes, str(path)), path.stem, seeds)


def read_study_values(values: Mapping[str, object], title: str, seeds: str | None) -> StudyFile:
    """Read a dictionary that has a study file's keys. Its paths start at the working folder."""
    return _read_study(PythonPart(values), title, seeds)


def _read_study(document: Part, title: str, seeds: str | None) -> StudyFile:
    source = document.origin().source
    reader = FactorReader()

    common: list[KeyEntry] = []
    factors: Factors = {}
    options = Parameters()
    for name, part in reader.mapping(document, "keys such as base, seeds and factors").items():
        if name.lower() == "factors":
            factors = reader.factors(part)
        elif name.lower() == "base":
            common += reader.base_files(part)
        elif name.lower() == "set":
            common += reader.run_settings(part, under=())
        else:
            options.apply(part.entries(under=parse_key(name, part.origin())))
    options.main_file = source

    if "problem" in options.get() or "include" in options.get():
        if isinstance(document, PythonPart):
            raise InputError("a study has its runs' keys, such as `problem`, under `set`")
        raise InputError(f"{source} is a parameter file; a study names one as its `base`")

    try:
        checked = _validate_options(options, seeds)
        compare = find_factor(checked.compare, list(factors)) if checked.compare else None
        study_file = StudyFile(
            title,
            source,
            common,
            factors,
            parse_seeds(checked.seeds),
            compare,
            checked.at,
            list(checked.scores),
        )
    except InputError as error:
        raise options.located_error([*reader.faults, *error.faults]) from None

    raise_faults([*reader.faults, *_size_faults(study_file)])
    return study_file


def _validate_options(options: Parameters, seeds: str | None) -> _StudyOptions:
    values = options.get()
    if seeds:
        values["seeds"] = seeds
    elif isinstance(values.get("seeds"), list):
        values["seeds"] = ",".join(parse_words(values["seeds"]))
    return validate(_StudyOptions, values, _KNOWN_KEYS)


def find_factor(name: str, factors: list[str]) -> str:
    """The factor with this name in any letter case. If there is none, that is an InputError."""
    for factor in factors:
        if factor.casefold() == name.casefold():
            return factor
    known = f"there are {', '.join(factors)}" if factors else "there are none"
    raise InputError(Fault(f"{quoted(name)} is no factor; {known}", "compare"))


def _size_faults(study_file: StudyFile) -> Iterator[Fault]:
    combinations = math.prod(len(levels) for levels in study_file.factors.values())
    sizes = [
        ("factors", len(study_file.factors), MAX_FACTORS),
        ("combinations", combinations, MAX_COMBINATIONS),
        ("runs", combinations * len(study_file.seeds), MAX_RUNS),
    ]
    origin = Origin(study_file.source)
    for what, count, limit in sizes:
        if count > limit:
            yield Fault(f"{count:,} {what}; the limit is {limit:,}", origin=origin)
