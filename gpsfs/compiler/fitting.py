"""Residuals from a user's function, for tuning."""

from collections.abc import Callable

import numpy as np

from gpsfs.config.errors import UserCodeError
from gpsfs.gp.fitting import Fitting, Trial, Unknowns
from gpsfs.gp.language import Language
from gpsfs.gp.population import Population
from gpsfs.jit.policy import Array


class PlainFitting(Fitting):
    """Only `Uniform` constants that are parameters are fitted; a `Choice` stays as it is."""

    def __init__(
        self, language: Language, count: int, compute: Callable[[Population, Array], list[Array]]
    ) -> None:
        self.residuals, self._opcodes, self._compute = count, language.grammar.opcodes, compute

    def unknowns(self, population: Population) -> Unknowns:
        unknowns, nodes = super().unknowns(population), self._opcodes[population.genes.opcodes]
        is_held = (nodes["whole"] | ~nodes["parameter"])[nodes["constant"]]
        unknowns.lower[is_held] = unknowns.upper[is_held] = population.genes.constants[is_held]
        return unknowns

    def evaluate(self, trial: Trial) -> None:
        for fit, values in zip(
            trial.active, self._compute(trial.population, trial.active), strict=True
        ):
            if np.shape(values) != (self.residuals,):
                cause = f"expected {self.residuals} residuals, as residual_count says"
                raise UserCodeError(f"{cause}, not an array of the shape {np.shape(values)}")
            trial.residuals[fit] = values
