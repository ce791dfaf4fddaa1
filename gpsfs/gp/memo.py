"""Scores of recently seen individuals. Converged populations breed the same trees many times."""

import numpy as np

from gpsfs.gp.population import Population, genes_of
from gpsfs.gp.problem import Evaluator, Scores
from gpsfs.jit.hashing import absorb, bits
from gpsfs.jit.memory import prefetch
from gpsfs.jit.policy import Array, inlined, kernel, signed

_SIZE = 1 << 16
_KNOWN = -1
_FACTORS = np.random.PCG64(0).random_raw(512).view(np.int64)  # a sum of products vectorises
# While a batch is being scored, `pending` is the individual that will give the entry its score.
_ENTRY = np.dtype([("digest", "i8"), ("standardized", "f8"), ("hits", "i8"), ("pending", "i8")])


def remembering(evaluate: Evaluator) -> Evaluator:
    """An evaluator that passes on only the individuals that it has not just seen."""
    memory = np.zeros(_SIZE, _ENTRY)
    memory["pending"] = _KNOWN

    def evaluator(population: Population, individuals: Array, scores: Scores) -> None:
        if scores.errors.size:  # which are too many to remember
            evaluate(population, individuals, scores)
            return
        unseen, digests, twins = np.empty((3, len(individuals)), np.int64)
        count = _recall(memory, population, individuals, scores, (unseen, digests, twins))
        try:
            if count:
                evaluate(population, unseen[:count], scores)
        except BaseException:
            memory["digest"] = 0
            raise
        _remember(memory, individuals, scores, digests, twins)

    return evaluator


@inlined
def digest_of(population: Population, individual: int) -> int:
    digest = 0
    for span in population.spans[individual]:
        opcodes, constants = genes_of(population.genes, span)
        for start in range(0, len(opcodes), len(_FACTORS)):
            part, total = opcodes[start : start + len(_FACTORS)], 0
            for index in range(len(part)):
                total += (signed(part[index]) + 1) * _FACTORS[index]
            digest = absorb(digest, total)
        for constant in constants:
            digest = absorb(digest, bits(constant))
    return digest


@kernel
def _recall(
    memory: Array,
    population: Population,
    individuals: Array,
    scores: Scores,
    found: tuple[Array, Array, Array],
) -> int:
    unseen, digests, twins = found
    count = 0
    for turn, individual in enumerate(individuals):
        digests[turn] = digest_of(population, individual)
        prefetch(memory, digests[turn] & (_SIZE - 1))
    for turn, individual in enumerate(individuals):
        entry = memory[digests[turn] & (_SIZE - 1)]
        if entry.digest != digests[turn]:
            entry.digest, entry.pending, unseen[count] = digests[turn], individual, individual
            count += 1
        elif entry.pending == _KNOWN:
            scores.standardized[individual], scores.hits[individual] = (
                entry.standardized,
                entry.hits,
            )
        twins[turn] = individual if entry.pending == _KNOWN else entry.pending
    return count


@kernel
def _remember(
    memory: Array, individuals: Array, scores: Scores, digests: Array, twins: Array
) -> None:
    for turn, individual in enumerate(individuals):
        standardized, hits = scores.standardized[twins[turn]], scores.hits[twins[turn]]
        scores.standardized[individual], scores.hits[individual] = standardized, hits
        entry = memory[digests[turn] & (_SIZE - 1)]
        entry.digest, entry.standardized, entry.hits = digests[turn], standardized, hits
        entry.pending = _KNOWN
