"""Copies of individuals, in which other values of their constants are tried."""

import numpy as np

from gpsfs.engine.stages.scoring import Scorer
from gpsfs.gp.cohort import Cohort
from gpsfs.gp.language import Language
from gpsfs.gp.population import Population
from gpsfs.jit.policy import Array


def declarations_of_constants(language: Language, population: Population) -> Array:
    """For each constant of a packed population, the `OPCODE` record of its primitive."""
    table = language.grammar.opcodes
    opcodes = population.genes.opcodes
    is_constant = table["constant"][opcodes]
    return np.asarray(table[opcodes[is_constant]])


class Trials:
    """A copy of the individual that each entry of `originals` names.

    The caller writes into the constants of `population`, and then calls `score`. `subpops` says for
    each individual which subpopulation pays for its copies.
    """

    def __init__(
        self,
        individuals: Population,
        originals: Array,
        subpops: Array,
        language: Language,
        scorer: Scorer,
    ) -> None:
        self.population = individuals.extract(originals)
        scores = scorer.empty_scores(len(originals), cases=0)
        self._cohort = Cohort.without_pedigree(self.population, scores, labels=originals)
        self._paying_slots = subpops[originals] * scorer.subpop_size
        self._scorer = scorer
        self._whole_constants = np.flatnonzero(
            declarations_of_constants(language, self.population)["whole"]
        )

    def score(self, copies: Array) -> Array:
        """Round the constants that are whole numbers, and evaluate the listed copies.

        Returns an array by copy, in which those have their errors until the next call.
        """
        constants = self.population.genes.constants
        rounded = np.round(constants[self._whole_constants])
        constants[self._whole_constants] = rounded + 0.0  # or -0.0 would get a label of its own
        self._scorer.evaluate(self._cohort, copies, step="try constants")
        self._scorer.count(self._paying_slots[copies])
        return self._cohort.scores.standardized
