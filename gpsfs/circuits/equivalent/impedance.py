"""The problem `impedance`: the equivalent circuit of measured spectra."""

import math
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, PlainSerializer, PlainValidator

from gpsfs.circuits.equivalent.given import ParameterLimits, given_circuit, given_ranges
from gpsfs.circuits.equivalent.measurements.measurement import Measurement, with_enough_points
from gpsfs.circuits.equivalent.measurements.points import Points
from gpsfs.circuits.equivalent.measurements.sources import DataSource, read_measurements
from gpsfs.circuits.equivalent.model.circuit import MAX_PARAMETERS, PARALLEL, SERIES, parameters_of
from gpsfs.circuits.equivalent.model.elements import ELEMENTS
from gpsfs.circuits.equivalent.model.notation import kind_named, read_circuit, show_circuit
from gpsfs.circuits.equivalent.problem import EquivalentCircuit
from gpsfs.circuits.equivalent.search.ranges import Extent
from gpsfs.circuits.equivalent.search.space import GivenCircuit, SearchSpace
from gpsfs.circuits.equivalent.search.vocabulary import free_vocabulary, given_vocabulary
from gpsfs.circuits.specification.amounts import Frequency
from gpsfs.config.errors import Fault, InputError, quoted
from gpsfs.config.settings import Settings, key, required
from gpsfs.config.values import Flag, Percentage, Positive, TypeName, parse_words

_ROUNDING = 1e-9  # the share by which a point may be beyond a limit of frequency


def _parse_circuit(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError(f"expected a circuit such as R0-p(R1,CPE1), not {quoted(value)}")
    return show_circuit(read_circuit(value))


def _parse_elements(value: object) -> list[str]:
    """The names in the order of the table, so that how they are listed does not change a run."""
    names = {kind_named(word).name for word in parse_words(value)}
    if not names:
        raise ValueError(f"expected some of {' '.join(ELEMENTS)}")
    return [name for name in ELEMENTS if name in names]


_CircuitText = Annotated[Any, PlainValidator(_parse_circuit), PlainSerializer(str)]
_Elements = Annotated[tuple[str, ...], BeforeValidator(_parse_elements), TypeName("list of names")]


class ImpedanceSettings(Settings):
    """The keys under `app`."""

    data: DataSource = required("The measured spectra, which all get the same circuit.")
    min_frequency: Frequency | None = key(None, "Leave out the points below this, in Hz.")
    max_frequency: Frequency | None = key(None, "Leave out the points above this.")
    keep_corrupt: Flag = key(False, "Fit the points that look corrupt too.")
    resolution: Percentage = key(
        0.0015,
        "The least misfit that a parameter must remove, since instruments err as much.",
        le=1,
    )
    elements: _Elements = key(tuple(ELEMENTS), "The elements that the search may use.")
    max_parameters: Positive = key(
        16, "The most parameters that a searched circuit may have.", ge=2, le=MAX_PARAMETERS
    )
    circuit: Annotated[_CircuitText | None, TypeName("circuit")] = key(
        None, "Fit this circuit, such as R0-p(R1,CPE1), and search for no other."
    )
    values: ParameterLimits = key(
        {}, "Of that circuit's parameters, by name: a fixed value, or two bounds."
    )


class Impedance(EquivalentCircuit):
    """The circuit of the spectra in `app.data`, or the values of `app.circuit` for them."""

    settings_model = ImpedanceSettings
    settings: ImpedanceSettings

    def __init__(self, settings: ImpedanceSettings, seed: int) -> None:
        spectra = read_measurements(settings.data, is_step=False)
        super().__init__(settings, seed, [_cropped(spectrum, settings) for spectrum in spectra])
        if self.space.given:
            self.settles_after = 1 + self.space.most_parameters // 3

    def search_space(
        self, extent: Extent, data_sets: Sequence[Points], numbers: int
    ) -> SearchSpace:
        settings = self.settings
        given = given_circuit(settings.circuit, settings.values)
        if given:
            return _given_space(given, extent, data_sets, numbers)
        kinds = [ELEMENTS[name] for name in settings.elements]
        vocabulary = free_vocabulary(kinds, [SERIES, PARALLEL], extent, len(data_sets))
        return SearchSpace.create(vocabulary, data_sets, min(settings.max_parameters, numbers // 2))


def _given_space(
    given: GivenCircuit, extent: Extent, data_sets: Sequence[Points], numbers: int
) -> SearchSpace:
    ranges = given_ranges(given, extent)
    free = sum(each.lower < each.upper for each in ranges.values())
    if free >= numbers:
        cause = f"{free} free parameters need more than the {numbers // 2} points of a spectrum"
        raise InputError(Fault(cause, "app.circuit"))
    vocabulary = given_vocabulary(given.circuit, ranges, len(data_sets))
    return SearchSpace.create(vocabulary, data_sets, len(parameters_of(given.circuit)), given)


def _cropped(spectrum: Measurement, settings: ImpedanceSettings) -> Measurement:
    lowest = settings.min_frequency.omega if settings.min_frequency else 0.0
    highest = settings.max_frequency.omega if settings.max_frequency else math.inf
    is_above = spectrum.omegas >= lowest * (1 - _ROUNDING)
    is_below = spectrum.omegas <= highest * (1 + _ROUNDING)
    within = spectrum.take(is_above & is_below)
    return with_enough_points(within, " from app.min_frequency to app.max_frequency")
