"""Keys that a run does not use, and the warnings that say so."""

from collections.abc import Iterable, Iterator

from gpsfs.config.entries import KeyEntry, SpecialValue, format_key
from gpsfs.config.errors import Fault
from gpsfs.config.parameters import Parameters
from gpsfs.config.validation import is_foreign
from gpsfs.engine.tuning.settings import KEYS_OF_METHOD, TuneSettings
from gpsfs.gp.problem import Problem
from gpsfs.runs.configuration.settings import RunSettings


def foreign_entries(given: Parameters, known: list[str], is_problem_known: bool) -> list[KeyEntry]:
    """Return the entries in lil-gp's syntax that are unlike any of the `known` keys, each once.

    lil-gp's files often hold keys for their authors' own code. Such *foreign* entries are ignored,
    and not refused.
    """
    known_prefixes = tuple(f"{key}." for key in known)
    foreign = []
    for entry in given.entries():
        key = format_key(entry.path)
        if not entry.is_lilgp_syntax or key.startswith(known_prefixes):
            continue
        if entry.path[0] == "app" and not is_problem_known:
            continue
        if is_foreign(key, known):
            foreign.append(entry)
    return list(dict.fromkeys(foreign))


def foreign_key_warnings(foreign: Iterable[KeyEntry]) -> list[str]:
    """Return a warning for each foreign entry that sets a value."""
    return [
        str(Fault("unknown key, ignored", format_key(entry.path), entry.origin))
        for entry in foreign
        if entry.value is not SpecialValue.DEFAULT
    ]


def no_effect_warnings(parameters: Parameters, settings: RunSettings) -> Iterator[str]:
    """Yield a warning for each valid key that does nothing in this run."""
    if settings.checkpoint.compress:
        yield "checkpoint.compress is a shell command, which gpsfs never runs"
    if settings.migration.topology and settings.multiple.subpops == 1:
        yield "migration has no effect with one subpopulation; set multiple.subpops"

    for group in ("sfs", "tune"):
        given = set(parameters.get(group) or {})
        given.discard("labels")  # the statistics count structures even without sharing
        if given and "enabled" not in given:
            yield f"{group}.{min(given)} has no effect without {group}.enabled"

    for name in parameters.get("search") or {}:
        if parameters.layer_of(f"tune.{name}") > parameters.layer_of(f"search.{name}"):
            yield f"tune.{name} has no effect, since search.{name} is set"

    search = settings.search_in_force()
    stops_at_solution = settings.stop_on_solution and not search.shrink_evaluations
    if settings.search.shrink_parsimony and stops_at_solution:
        yield "search.shrink_parsimony has no effect without search.shrink_evaluations"


def other_method_warnings(tune: TuneSettings, problem: Problem) -> Iterator[str]:
    """Yield a warning for each key of the other method of tuning that is not at its default."""
    in_use = tune.method_for(problem)
    if in_use is None:
        return
    changed = tune.model_dump(exclude_defaults=True)
    for method, names in KEYS_OF_METHOD.items():
        for name in names:
            if method is not in_use and name in changed:
                yield f"tune.{name} is for {method}, and has no effect with tune.method {in_use}"


def size_price_warnings(settings: RunSettings) -> Iterator[str]:
    """Yield a warning if a price on size is set although selection goes by dominance."""
    if len(settings.objectives or []) > 1 and settings.search.prices_size():
        yield "a price on size has no effect with several objectives; make size one of them"
