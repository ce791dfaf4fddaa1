"""Every key that steers the search."""

from collections.abc import Iterator

from gpsfs.config.errors import Fault
from gpsfs.config.settings import Settings, group, key, required
from gpsfs.config.values import Count, Positive
from gpsfs.engine.topology import TopologySettings
from gpsfs.engine.tuning.settings import TuneSettings
from gpsfs.gp.initial import InitSettings
from gpsfs.gp.limits import LimitSettings
from gpsfs.gp.phases import BreedingSettings
from gpsfs.gp.problem import Problem
from gpsfs.gp.selection.base import Selection
from gpsfs.sfs.settings import SfsSettings

MAX_INDIVIDUALS, MAX_ERRORS = 10_000_000, 100_000_000


class _Start(Settings):
    random_seed: Count = key(1, "The seed of all randomness.")
    pop_size: Positive = required("The size of each subpopulation.")
    init: InitSettings = group(InitSettings)


# pydantic lists the fields of the last base first.
class SearchSettings(TopologySettings, BreedingSettings, LimitSettings, _Start):
    sfs: SfsSettings = group(SfsSettings)
    tune: TuneSettings = group(TuneSettings)

    @property
    def individuals(self) -> int:
        return self.pop_size * self.multiple.subpops

    def selects_on_cases(self) -> bool:
        return any(method.needs_cases for _, method in _selections(self, ""))

    def _case_faults(self, problem: Problem) -> Iterator[Fault]:
        for name, method in _selections(self, ""):
            if method.needs_cases and not problem.fitness_cases:
                yield Fault(f"{method.name} needs a problem with fitness cases", name)
            elif method.needs_cases and self.sfs.enabled and self.sfs.sharing:
                cause = f"{method.name} ignores the fitness that SFS shares; set sfs.sharing to off"
                yield Fault(cause, name)
            elif method.needs_cases and self.individuals * problem.fitness_cases > MAX_ERRORS:
                cause = f"{method.name} can hold {MAX_ERRORS:,} errors, individuals times cases"
                yield Fault(cause, name)

    def search_faults(self, problem: Problem) -> Iterator[Fault]:
        """What is wrong between keys, or for this problem."""
        language = problem.language
        if self.tune.enabled and problem.fitting() is None:
            yield Fault("this problem offers no residuals to fit", "tune.enabled")
        yield from self._case_faults(problem)
        if self.individuals > MAX_INDIVIDUALS:
            cause = f"{self.individuals:,} individuals in all; the limit is {MAX_INDIVIDUALS:,}"
            yield Fault(cause, "pop_size")
        yield from self.init.faults(language, self.limits(language), self.individuals)
        yield from self.limit_faults(language)
        yield from self.breeding_faults(language, self.multiple.subpops, self.pop_size)
        yield from self.topology_faults(self.pop_size, len(language.trees))


def _selections(value: object, key: str) -> Iterator[tuple[str, Selection]]:
    """Every selection method in some settings, with its key."""
    if isinstance(value, Selection):
        yield key.lstrip("."), value
    elif isinstance(value, Settings):
        for name, inner in value:
            yield from _selections(inner, f"{key}.{name}")
    elif isinstance(value, dict):
        for number, inner in value.items():
            yield from _selections(inner, f"{key}[{number}]")
