"""All that a search needs: the language, the edits and the residuals, for some measurements."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.equivalent.measurements.points import Points
from gpsfs.circuits.equivalent.model.circuit import PARALLEL, VALUE, Circuit, circuit_from
from gpsfs.circuits.equivalent.search.edits import EditRules, edit_all
from gpsfs.circuits.equivalent.search.starts import Sites
from gpsfs.circuits.equivalent.search.vocabulary import OpcodeTables, Vocabulary
from gpsfs.gp.operators.edit import EditableLanguage
from gpsfs.gp.population import Population
from gpsfs.jit.policy import Array


class GivenCircuit(NamedTuple):
    """The circuit that a user asks for."""

    circuit: Circuit
    limits: Mapping[str, tuple[float, float]]  # of some parameters' values, by name


class SearchSpace(NamedTuple):
    """The circuits that are searched."""

    language: EditableLanguage
    tables: OpcodeTables
    most_parameters: int
    data_sets: int
    given: GivenCircuit | None

    @classmethod
    def create(
        cls,
        vocabulary: Vocabulary,
        data_sets: Sequence[Points],
        most_parameters: int,
        given: GivenCircuit | None = None,
    ) -> "SearchSpace":
        """The space of a vocabulary, whose new elements start from these points."""
        tables = vocabulary.tables()
        rules = EditRules.create(tables, Sites.of(data_sets), most_parameters, given is not None)
        edit = partial(edit_all, rules)
        language = EditableLanguage(vocabulary.primitives, [vocabulary.tree()], edit)
        return cls(language, tables, most_parameters, len(data_sets), given)

    @property
    def has_forms(self) -> bool:
        """Whether circuits of one size can have several forms, of which some are unusual."""
        return self.given is None and PARALLEL in self.tables.codes

    def circuit_of(self, individual: Population) -> tuple[Circuit, Array]:
        """An individual's circuit, and its constants by [data set, parameter]."""
        opcodes, constants = individual.tree(0, 0)
        by_data_set = constants.reshape(-1, self.data_sets).T.copy()
        if self.given:
            return self.given.circuit, by_data_set
        return circuit_from(self.tables.codes[opcodes].tolist()), by_data_set

    def bounds_of(self, individual: Population) -> tuple[Array, Array]:
        """The least and the greatest constant of each of an individual's parameters."""
        opcodes = individual.genes.opcodes
        of_parameters = opcodes[self.tables.codes[opcodes] == VALUE][:: self.data_sets]
        return self.tables.lower[of_parameters], self.tables.upper[of_parameters]


def representatives(all_points: Sequence[Points], most: int) -> list[int]:
    """The indices of a few measurements that differ most in shape, for a search to see.

    The first is the most typical one, and each next the furthest from all before it.
    """
    shapes = np.array([_shape_of(points) for points in all_points])
    chosen = [int(np.abs(shapes - np.median(shapes, axis=0)).sum(axis=1).argmin())]
    distances = np.full(len(shapes), np.inf)
    while len(chosen) < min(most, len(shapes)):
        distances = np.minimum(distances, np.abs(shapes - shapes[chosen[-1]]).sum(axis=1))
        distances[chosen] = -1
        chosen.append(int(distances.argmax()))
    return chosen


def _shape_of(points: Points) -> Array:
    """The logarithm of the modulus at the sites, less its mean."""
    (log_moduli,) = Sites.of([points]).log_moduli
    return np.asarray(log_moduli - log_moduli.mean())
