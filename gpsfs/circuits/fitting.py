"""What fitting means for any circuit: the unknowns are the logarithms of its values."""

from collections.abc import Callable
from typing import Any, NamedTuple

from gpsfs.circuits.bondgraph.folding import empty_folds
from gpsfs.circuits.bondgraph.fraction import Fraction
from gpsfs.circuits.bondgraph.sensitivity import empty_slopes
from gpsfs.circuits.development import Blueprint, Development, Womb
from gpsfs.circuits.tidying import tidied
from gpsfs.gp.fitting import Fitting, Trial, Unknowns
from gpsfs.gp.population import Population
from gpsfs.jit.policy import Array


class Bench(NamedTuple):
    """Working memory for trees up to some size."""

    blueprint: Blueprint
    womb: Womb
    fraction: Fraction
    folds: Array
    slopes: Array

    @classmethod
    def empty(cls, blueprint: Blueprint, tree_size: int) -> "Bench":
        womb = Womb.empty(blueprint, tree_size)
        fraction = Fraction.empty(len(womb.network))
        return cls(
            blueprint,
            womb,
            fraction,
            empty_folds(len(fraction.terms)),
            empty_slopes(len(womb.network)),
        )


class CircuitFitting(Fitting):
    has_jacobian = True
    longest_step = 1.0  # a decade
    keeps_zeros = False  # whether like parts stay apart where they have an eigenvalue at 0

    def __init__(
        self,
        development: Development,
        residuals: int,
        stages: int,
        fill: Callable[[Any, Trial, Bench], None],
        goal: Any,
    ) -> None:
        self.residuals, self.stages = residuals, stages
        self._development, self._fill, self._goal = development, fill, goal
        if development.blueprint.exponents.size:
            self.grids = development.blueprint.exponents

    def unknowns(self, population: Population) -> Unknowns:
        unknowns = tidied(self._development, population, self.keeps_zeros)
        self._bench = Bench.empty(self._development.blueprint, unknowns.population.largest())
        return unknowns

    def evaluate(self, trial: Trial) -> None:
        self._fill(self._goal, trial, self._bench)
