"""Lets tuning fit a task's constants, to the residuals that the user's function returns."""

from collections.abc import Callable

import numpy as np

from gpsfs.config.errors import UserCodeError
from gpsfs.gp.fitting import Fitting, Trial, Unknowns
from gpsfs.gp.language import Language
from gpsfs.gp.population import Population
from gpsfs.jit.policy import Array


class TaskFitting(Fitting):
    """Fits the `Uniform` constants that have `parameter=True`. A `Choice` stays as it is.

    `residuals_of(population, individuals)` gives an array of residuals for each of the individuals.
    """

    def __init__(
        self,
        language: Language,
        residual_count: int,
        residuals_of: Callable[[Population, Array], list[Array]],
    ) -> None:
        self.residuals = residual_count
        self._primitives = language.grammar.opcodes  # the grammar's record of each, by opcode
        self._residuals_of = residuals_of

    def unknowns(self, population: Population) -> Unknowns:
        """Hold each constant that is not to be fitted, by setting both its bounds to its value."""
        nodes = self._primitives[population.genes.opcodes]
        constant_nodes = nodes[nodes["constant"]]
        # A `Choice` is stored as a whole number, the index of its value.
        is_held = constant_nodes["whole"] | ~constant_nodes["parameter"]
        held_values = population.genes.constants[is_held]

        unknowns = super().unknowns(population)
        unknowns.lower[is_held] = held_values
        unknowns.upper[is_held] = held_values
        return unknowns

    def evaluate(self, trial: Trial) -> None:
        all_residuals = self._residuals_of(trial.population, trial.active)
        for individual, residuals in zip(trial.active, all_residuals, strict=True):
            if np.shape(residuals) != (self.residuals,):
                cause = f"expected {self.residuals} residuals, as residual_count says"
                raise UserCodeError(f"{cause}, not an array of the shape {np.shape(residuals)}")
            trial.residuals[individual] = residuals
