"""The problem `zth`: the Foster or Cauer network of a measured thermal step response."""

from collections.abc import Sequence
from typing import Literal

from gpsfs.circuits.equivalent.answer.answer import Answer
from gpsfs.circuits.equivalent.answer.networks import MAX_TERMS, as_cauer, as_foster
from gpsfs.circuits.equivalent.measurements.points import Points
from gpsfs.circuits.equivalent.measurements.sources import DataSource, read_measurements
from gpsfs.circuits.equivalent.model.circuit import SERIES
from gpsfs.circuits.equivalent.model.elements import FOSTER_TERM
from gpsfs.circuits.equivalent.problem import EquivalentCircuit
from gpsfs.circuits.equivalent.search.ranges import Extent
from gpsfs.circuits.equivalent.search.space import SearchSpace
from gpsfs.circuits.equivalent.search.vocabulary import free_vocabulary
from gpsfs.config.settings import Settings, key, required
from gpsfs.config.values import AnyCase, Flag, Percentage, Positive


class ZthSettings(Settings):
    """The keys under `app`."""

    data: DataSource = required("The measured curves of Zth against time.")
    keep_corrupt: Flag = key(False, "Fit the points that look corrupt too.")
    resolution: Percentage = key(
        0.005, "The least misfit that a parameter must remove, since curves err as much.", le=1
    )
    network: AnyCase[Literal["foster", "cauer"]] = key("foster", "The form of the answer.")
    max_terms: Positive = key(8, "The most pairs of R and C that it may have.", le=MAX_TERMS)


class Zth(EquivalentCircuit):
    """Searches for Foster terms, which a Cauer ladder of as many rungs equals exactly."""

    settings_model = ZthSettings
    settings: ZthSettings
    settles_after = 8

    def __init__(self, settings: ZthSettings, seed: int) -> None:
        super().__init__(settings, seed, read_measurements(settings.data, is_step=True))

    def search_space(
        self, extent: Extent, data_sets: Sequence[Points], numbers: int
    ) -> SearchSpace:
        vocabulary = free_vocabulary([FOSTER_TERM], [SERIES], extent, len(data_sets))
        terms = min(self.settings.max_terms, (numbers - 1) // 2)
        return SearchSpace.create(vocabulary, data_sets, FOSTER_TERM.parameter_count * terms)

    def shown(self, answer: Answer) -> Answer:
        return as_cauer(answer) if self.settings.network == "cauer" else as_foster(answer)
