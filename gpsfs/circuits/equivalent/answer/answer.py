"""A circuit with all that is known of its fit to each measurement."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.equivalent.answer.consistency import Consistency, consistency_of
from gpsfs.circuits.equivalent.answer.final_fits import final_solutions
from gpsfs.circuits.equivalent.answer.form import in_usual_form, with_fastest_first
from gpsfs.circuits.equivalent.answer.residuals import misfit_of, residuals_of
from gpsfs.circuits.equivalent.answer.uncertainty import (
    Estimate,
    Spread,
    Status,
    estimates_of,
    spread_of,
)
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
    lower, upper = space.bounds_of(individual)
    all_solutions = [
        with_fastest_first(circuit, solutions, lower, upper)
        for solutions in final_solutions(space, individual, [each.points for each in data])
    ]
    if not space.given:
        circuit, order = in_usual_form(circuit, np.array([each[0] for each in all_solutions]))
        all_solutions = [solutions[:, order] for solutions in all_solutions]
        lower = lower[order]
        upper = upper[order]

    limits = space.given.limits if space.given else {}
    fits = []
    estimates = []
    for screened, solutions in zip(data, all_solutions, strict=True):
        fit = _fit_of(circuit, solutions, screened, is_free=lower < upper)
        fits.append(fit)
        own = estimates_of(parameters_of(circuit), fit.constants, fit.spread, lower, upper)
        estimates.append([_within(each, limits.get(each.name)) for each in own])
    return Answer(circuit, estimates, fits)


def _fit_of(circuit: Circuit, solutions: Array, data: Screened, is_free: Array) -> Fit:
    constants = solutions[0]
    spread = spread_of(circuit, constants, data.points, is_free).reaching(solutions - constants)
    residuals = residuals_of(circuit, constants, data.points)
    consistency = consistency_of(data.points, residuals)
    return Fit(data, circuit, constants, spread, residuals, consistency)


def _within(estimate: Estimate, limits: tuple[float, float] | None) -> Estimate:
    """The user's very numbers, which the way through a logarithm may have changed by a bit.

    A bound that holds a value back often spoils the fit, and is then named as the cause.
    """
    if limits is None:
        return estimate
    value, low, high = np.clip([estimate.value, estimate.low, estimate.high], *limits).tolist()
    estimate = estimate._replace(value=value, low=low, high=high)
    is_held = any(math.isclose(value, limit) for limit in limits)
    if is_held and estimate.status == Status.UNDETERMINED:
        return estimate._replace(status=Status.AT_BOUND)
    return estimate
