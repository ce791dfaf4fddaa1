"""The search for the circuit that explains one or more measurements.

The standardized fitness is the misfit, a relative error, with a small handicap for each unusual
feature of the circuit. The size is the number of parameters.
"""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, ClassVar

import numpy as np

from gpsfs.circuits.equivalent.answer.answer import Answer, answer_for
from gpsfs.circuits.equivalent.answer.choice import Candidate, most_supported
from gpsfs.circuits.equivalent.answer.files import ANSWER_FILES, TEXT_EXPORTS, answer_details
from gpsfs.circuits.equivalent.answer.plots import plots_for
from gpsfs.circuits.equivalent.answer.residuals import residuals_of
from gpsfs.circuits.equivalent.answer.summary import answer_tables, by_remark, front_table
from gpsfs.circuits.equivalent.measurements.measurement import Measurement
from gpsfs.circuits.equivalent.measurements.points import Points, points_of, thinned
from gpsfs.circuits.equivalent.measurements.screening import Screened, screened
from gpsfs.circuits.equivalent.search.conventions import log_handicap
from gpsfs.circuits.equivalent.search.fitting import CircuitFitting, bounded
from gpsfs.circuits.equivalent.search.ranges import Extent
from gpsfs.circuits.equivalent.search.space import SearchSpace, representatives
from gpsfs.gp.fitting import Unknowns
from gpsfs.gp.objectives import Objective
from gpsfs.gp.population import Population
from gpsfs.gp.problem import (
    FRONT_FILE,
    Description,
    Evaluator,
    FrontEntry,
    Problem,
    Scores,
    log_above,
)
from gpsfs.jit.policy import Array
from gpsfs.least_squares.data_sets import with_constants_of

_MOST_SEARCHED_MEASUREMENTS = 3
_MOST_SEARCHED_POINTS = 110
_EXACT = 1e-7  # a smaller misfit is rounding, and only the handicap tells circuits apart
_MOST_NOTICES = 8


class EquivalentCircuit(Problem):
    """What spectra and step responses share. A subclass says which circuits are searched."""

    objectives = (Objective("misfit"),)
    needs_front = True
    size_name = "parameters"
    measure = "supported"  # the answer is the circuit that the data supports, not the closest one
    files = (*ANSWER_FILES, FRONT_FILE)
    pictures = ("plot", "schematic")
    summary_details: ClassVar[Mapping[str, str]] = {"parameter_count": "parameters"}

    def __init__(self, settings: Any, seed: int, measurements: Sequence[Measurement]) -> None:
        super().__init__(settings, seed)
        self._measurements = measurements
        self._screened: dict[int, Screened] = {}
        self._candidates: dict[bytes, Candidate] = {}

        all_points = [points_of(measurement) for measurement in measurements]
        self._searched = representatives(all_points, _MOST_SEARCHED_MEASUREMENTS)
        self._data_sets = [
            thinned(self._screened_at(index).points, _MOST_SEARCHED_POINTS)
            for index in self._searched
        ]
        fewest_numbers = min(points.number_count for points in all_points + self._data_sets)
        self.space = self.search_space(Extent.of(all_points), self._data_sets, fewest_numbers)
        self.language = self.space.language

    @abstractmethod
    def search_space(
        self, extent: Extent, data_sets: Sequence[Points], numbers: int
    ) -> SearchSpace:
        """The circuits to search, where a measurement has only so many `numbers` to fix them."""

    def shown(self, answer: Answer) -> Answer:
        """The answer in the form that the user has asked for."""
        return answer

    def notices(self) -> list[str]:
        remarks = [(each.name, text) for each in self._measurements for text in each.remarks]
        return by_remark(remarks)[:_MOST_NOTICES]

    def evaluator(self) -> Evaluator:
        fitting = self.fitting()

        def evaluate(population: Population, individuals: Array, scores: Scores) -> None:
            misfits, handicaps = self._judged(fitting, population.extract(individuals))
            scores.standardized[individuals] = misfits * handicaps
            scores.hits[individuals] = 0

        return evaluate

    def _judged(self, fitting: CircuitFitting, population: Population) -> tuple[Array, Array]:
        """Each misfit and its handicap, as geometric means, since data sets differ in noise."""
        count = self.space.data_sets
        log_misfits = np.zeros(len(population.spans))
        log_handicaps = np.zeros(len(population.spans))
        for number, data_set in enumerate(fitting.data_sets()):
            own = data_set.assess(with_constants_of(population, number, count))
            log_misfits += np.log(np.maximum(own.misfits, _EXACT))
            if self.space.has_forms:
                log_handicaps += log_handicap(own.unusualness, own.correlations)
        return np.exp(log_misfits / count), np.exp(log_handicaps / count)

    def tolerance(self) -> float:
        return 10 * _EXACT

    def merit(self, standardized: Array) -> Array:
        return log_above(standardized, _EXACT)

    def sizes(self, population: Population) -> Array:
        return population.constant_counts() // self.space.data_sets

    def fitting(self) -> CircuitFitting:
        return CircuitFitting(self.space.tables, self._data_sets, self.space.most_parameters)

    def reduced(self, population: Population) -> Unknowns:
        return bounded(self.space.tables, population.copy())

    def choose_answer(self, front: Sequence[FrontEntry]) -> Population:
        if len(front) == 1 or self.solved(front[-1].standardized, hits=0):
            return front[-1].individual
        candidates = [self._candidate(entry.individual) for entry in front]
        position = most_supported(candidates, self._data_sets, self.settings.resolution)
        return front[position].individual

    def describe(self, individual: Population) -> Description:
        answer = self._answer(individual)
        files = {name: write(answer) for name, write in ANSWER_FILES.items()}
        return Description(answer_details(answer), answer_tables(answer), files, shows_answer=True)

    def describe_front(self, answer: Population, front: Sequence[FrontEntry]) -> Description:
        if len(front) < 2:
            return Description()
        candidates = [self._candidate(entry.individual) for entry in front]
        return Description(tables=[front_table(candidates, self._candidate(answer).size)])

    def exports(self) -> dict[str, Callable[[Population], str]]:
        writers = {**TEXT_EXPORTS, **plots_for(self._measurements[0].is_step)}
        writers["schematic"] = writers["svg"] = _schematic
        return {name: partial(self._export, write) for name, write in writers.items()}

    def _export(self, write: Callable[[Answer], str], individual: Population) -> str:
        return write(self._answer(individual))

    def _answer(self, individual: Population) -> Answer:
        return self.shown(answer_for(self.space, individual, self._all_screened))

    def _candidate(self, individual: Population) -> Candidate:
        """Each checkpoint asks for the answer, mostly of the same front as the last."""
        identity = individual.genes.opcodes.tobytes() + individual.genes.constants.tobytes()
        if identity not in self._candidates:
            circuit, constants = self.space.circuit_of(individual)
            pairs = zip(constants, self._data_sets, strict=True)
            residuals = [residuals_of(circuit, own, points) for own, points in pairs]
            _, (handicap,) = self._judged(self.fitting(), individual)
            self._candidates[identity] = Candidate(circuit, constants, residuals, handicap)
        return self._candidates[identity]

    @cached_property
    def _all_screened(self) -> list[Screened]:
        return [self._screened_at(index) for index in range(len(self._measurements))]

    def _screened_at(self, index: int) -> Screened:
        if index not in self._screened:
            self._screened[index] = screened(self._measurements[index], self.settings.keep_corrupt)
        return self._screened[index]


def _schematic(answer: Answer) -> str:
    # Only here, since schemdraw is slow to import.
    from gpsfs.circuits.equivalent.answer.schematic import schematic

    return schematic(answer)
