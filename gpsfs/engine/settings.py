"""Every key that steers the search, and the checks that need more than one key."""

from collections.abc import Iterator

from gpsfs.config.errors import Fault
from gpsfs.config.methods import Method
from gpsfs.config.settings import Settings, group, key, required
from gpsfs.config.values import Count, Positive
from gpsfs.engine.methods import AnySharing, AnySurvival
from gpsfs.engine.pareto.objectives import ObjectiveSettings
from gpsfs.engine.search_keys import SearchKeys
from gpsfs.engine.topology import TopologySettings
from gpsfs.engine.tuning.settings import TuneMethod, TuneSettings
from gpsfs.gp.initial import InitSettings
from gpsfs.gp.limits import LimitSettings
from gpsfs.gp.phases import BreedingSettings
from gpsfs.gp.problem import Problem
from gpsfs.gp.selection.lexicase import Lexicase
from gpsfs.gp.views.group import RunTerms
from gpsfs.sfs.settings import SfsSettings

MAX_INDIVIDUALS = 10_000_000
MAX_SAMPLES = 100_000  # of CMA-ES in one iteration
MAX_CASE_ERRORS = 100_000_000


class _FirstKeys(Settings):
    """These stand in the last base class, since pydantic lists the keys of that one first."""

    random_seed: Count = key(1, "The seed of all randomness.")
    pop_size: Positive = required("The size of each subpopulation.")
    init: InitSettings = group(InitSettings)


class SearchSettings(
    ObjectiveSettings, TopologySettings, BreedingSettings, LimitSettings, _FirstKeys
):
    """All that decides which generations a run goes through, besides its problem."""

    survival: AnySurvival | None = key(
        None,
        "Who makes up the next population; if not set, generational, or with several objectives "
        "elitist.",
    )
    sharing: AnySharing | None = key(
        None, "A plug-in that changes costs before selection, in place of any penalty of SFS."
    )
    sfs: SfsSettings = group(SfsSettings)
    search: SearchKeys = group(SearchKeys)
    tune: TuneSettings = group(TuneSettings)

    @property
    def individuals(self) -> int:
        """How many a generation has, in all subpopulations."""
        return self.pop_size * self.multiple.subpops

    def search_in_force(self) -> SearchKeys:
        """The keys under `search`, with the defaults that tuning brings if it is on."""
        if self.tune.enabled:
            return self.search.under_tuning(self.tune)
        return self.search

    def asks_for_front(self) -> bool:
        """Whether the run keeps a front even if its problem needs none."""
        return bool(self.search.front) or self.search_in_force().seeks_small_answer()

    def selects_on_cases(self) -> bool:
        """Whether any method needs the error on each fitness case, as lexicase does."""
        return any(method.needs_cases for _, method in _methods(self))

    def terms(self, problem: Problem) -> RunTerms:
        """What the numbers in the cohorts of this run stand for."""
        subpops = self.multiple.subpops
        return RunTerms(problem.language, problem.objectives, self.operator_names(subpops), subpops)

    def search_faults(self, problem: Problem) -> Iterator[Fault]:
        """What is wrong between keys, or for this problem."""
        language = problem.language
        yield from self.objective_faults(problem)
        yield from self._tuning_faults(problem)
        yield from self._front_faults(problem)
        yield from self._case_faults(problem)
        if self.individuals > MAX_INDIVIDUALS:
            cause = f"{self.individuals:,} individuals in all; the limit is {MAX_INDIVIDUALS:,}"
            yield Fault(cause, "pop_size")
        yield from self.init.faults(language, self.limits(language), self.individuals)
        yield from self.limit_faults(language)
        yield from self.breeding_faults(language, self.multiple.subpops, self.pop_size)
        yield from self.topology_faults(self.pop_size, len(language.trees))

    def _tuning_faults(self, problem: Problem) -> Iterator[Fault]:
        """What keeps the method of tuning from working on this problem."""
        method = self.tune.method_for(problem)
        if method is TuneMethod.LEAST_SQUARES and problem.fitting() is None:
            yield Fault("this problem offers no residuals to fit; cma needs none", "tune.method")
        if method is not TuneMethod.CMA:
            return
        if not any(each.constant and each.parameter for each in problem.language.primitives):
            yield Fault("this problem has no constants to tune", "tune.enabled")
        if self.tune.searches > self.pop_size:
            yield Fault(f"more than the {self.pop_size} in a subpopulation", "tune.searches")
        samples = self.multiple.subpops * self.tune.searches * self.tune.samples
        if samples > MAX_SAMPLES:
            cause = f"{samples:,} in all searches together; the limit is {MAX_SAMPLES:,}"
            yield Fault(cause, "tune.samples")

    def _front_faults(self, problem: Problem) -> Iterator[Fault]:
        """What keeps the front from being turned off."""
        if self.search.front is not False:
            return
        if self.tune.enabled:
            yield Fault("can't be off, since tuning needs the front", "search.front")
        elif self.search.seeks_small_answer():
            yield Fault("can't be off with parsimony or shrinking", "search.front")
        elif self.names_a_front():
            yield Fault("can't be off with several objectives", "search.front")
        elif problem.needs_front:
            yield Fault("can't be off, since this problem answers from it", "search.front")

    def _case_faults(self, problem: Problem) -> Iterator[Fault]:
        """What keeps a method that selects on fitness cases from working."""
        for name, method in _methods(self):
            if not method.needs_cases:
                continue
            if not problem.fitness_cases:
                yield Fault(f"{method.name} needs a problem with fitness cases", name)
            elif isinstance(method, Lexicase) and self.sharing:
                yield Fault(f"{method.name} ignores the costs that `sharing` changes", name)
            elif isinstance(method, Lexicase) and self.sfs.enabled and self.sfs.sharing:
                cause = f"{method.name} ignores the fitness that SFS shares; set sfs.sharing to off"
                yield Fault(cause, name)
            elif self.individuals * problem.fitness_cases > MAX_CASE_ERRORS:
                limit = f"{MAX_CASE_ERRORS:,} errors, individuals times cases"
                yield Fault(f"{method.name} can hold {limit}", name)


def _methods(value: object, path: str = "") -> Iterator[tuple[str, Method]]:
    """Every method in the settings that stand at `path`, and in their options, with its key."""
    if isinstance(value, Method):
        yield path.lstrip("."), value
    if isinstance(value, Settings):
        for name, inner in value:
            yield from _methods(inner, f"{path}.{name}")
    elif isinstance(value, dict):
        for number, inner in value.items():
            yield from _methods(inner, f"{path}[{number}]")
