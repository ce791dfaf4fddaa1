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
from gpsfs.sfs.settings import SfsSettings

MAX_INDIVIDUALS = 10_000_000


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

    def search_faults(self, problem: Problem) -> Iterator[Fault]:
        """What is wrong between keys, or for this problem."""
        language = problem.language
        if self.tune.enabled and problem.fitting() is None:
            yield Fault("this problem offers no residuals to fit", "tune.enabled")
        if self.individuals > MAX_INDIVIDUALS:
            cause = f"{self.individuals:,} individuals in all; the limit is {MAX_INDIVIDUALS:,}"
            yield Fault(cause, "pop_size")
        yield from self.init.faults(language, self.limits(language), self.individuals)
        yield from self.limit_faults(language)
        yield from self.breeding_faults(language, self.multiple.subpops, self.pop_size)
        yield from self.topology_faults(self.pop_size, len(language.trees))
