"""A circuit with all that is known of its fit to each measurement."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.equivalent.answer.consistency import Consistency, consistency_of
from gpsfs.circuits.equivalent.answer.final_fits import final_constants
from gpsfs.circuits.equivalent.answer.form import Valued, in_usual_form, with_fastest_first
from gpsfs.circuits.equivalent.answer.residuals import misfit_of, residuals_of
from gpsfs.circuits.equivalent.answer.uncertainty import Estimate, Spread, estimates_of, spread_of
from gpsfs.circuits.equivalent.measurements.screening import Screened
from gpsfs.circuits.equivalent.model.circuit import Circuit, parameters_of
from gpsfs.circuits.equivalent.model.response import response_of
from gpsfs.circuits.equivalent.search.space import SearchSpace
from gpsfs.gp.population import Population
from gpsfs.jit.policy import Array


class Fit(NamedTuple):
    """The circuit as it was searched, fitted to one measurement."""

    data: Screened
    model: Circuit
    constants: Array
    spread: Spread
    residuals: Array  # of the points that are not corrupt
    consistency: Consistency | None

    @property
    def name(self) -> str:
        """That of the measurement."""
        return self.data.measurement.name

    @property
    def misfit(self) -> float:
        """The root mean square of the weighted residuals."""
        return misfit_of(self.residuals)

    def curve(self, omegas: Array) -> Array:
        """The fitted impedance or, at the times 1 / ω, the fitted step response."""
        return response_of(self.model, self.constants, omegas).impedance


class Answer(NamedTuple):
    """The circuit as it is shown. For a step response, that is a network made from the model."""

    circuit: Circuit
    # [measurement]: of the circuit's parameters, and then of any that follow from them
    estimates: list[list[Estimate]]
    fits: list[Fit]
    form: str = "circuit"  # or "Foster network" or "Cauer network"

    @property
    def is_step(self) -> bool:
        """Whether the measurements are thermal step responses."""
        return self.fits[0].data.measurement.is_step

    def values(self, measurement: int) -> list[float]:
        """The values of the circuit's parameters."""
        count = len(parameters_of(self.circuit))
        return [estimate.value for estimate in self.estimates[measurement][:count]]


def answer_for(space: SearchSpace, individual: Population, data: Sequence[Screened]) -> Answer:
    """Fit an individual's circuit to all the measurements."""
    circuit, _ = space.circuit_of(individual)
    valued = Valued(circuit, final_constants(space, individual, [each.points for each in data]))
    lower, upper = space.bounds_of(individual)
    limits = space.given.limits if space.given else {}
    if space.given:
        valued = with_fastest_first(valued, pinned=set(limits))
    else:
        valued = in_usual_form(valued)
        lower, upper = _reordered(circuit, valued.circuit, lower, upper)

    parameters = parameters_of(valued.circuit)
    fits = []
    estimates = []
    for screened, constants in zip(data, valued.constants, strict=True):
        points = screened.points
        spread = spread_of(valued.circuit, constants, points, is_free=lower < upper)
        residuals = residuals_of(valued.circuit, constants, points)
        consistency = consistency_of(points, residuals)
        fits.append(Fit(screened, valued.circuit, constants, spread, residuals, consistency))
        own = estimates_of(parameters, constants, spread, lower, upper)
        estimates.append([_within(each, limits.get(each.name)) for each in own])
    return Answer(valued.circuit, estimates, fits)


def _reordered(old: Circuit, new: Circuit, lower: Array, upper: Array) -> tuple[Array, Array]:
    """Bounds in the order of the new circuit. In a search they go by the kind of parameter."""
    places = {(each.element.kind, each.shape): at for at, each in enumerate(parameters_of(old))}
    order = np.array([places[each.element.kind, each.shape] for each in parameters_of(new)])
    return lower[order], upper[order]


def _within(estimate: Estimate, limits: tuple[float, float] | None) -> Estimate:
    """The user's very numbers, which the way through a logarithm may have changed by a bit."""
    if limits is None:
        return estimate
    value, low, high = np.clip([estimate.value, estimate.low, estimate.high], *limits).tolist()
    return estimate._replace(value=value, low=low, high=high)
