"""A cache of scores, since a converged population breeds the same trees many times.

The cache is a table with one place for each hash, in which a newer individual replaces an older
one. A batch of individuals is scored in three steps:

1. Look each one up. One that is missing claims its place, so that its duplicates in the batch wait
   for its score instead of being evaluated too.
2. Evaluate the missing ones.
3. Pass their scores on to their duplicates, and store them.
"""

from typing import NamedTuple

import numpy as np

from gpsfs.gp.population import Population, genes_of
from gpsfs.gp.problem import Evaluator, Scores
from gpsfs.jit.hashing import bits_of_float, extend_hash
from gpsfs.jit.policy import Array, inlined, kernel, signed

_PLACES = 2**16
_NOBODY = -1
_ENTRY = np.dtype(
    [
        ("digest", "i8"),  # the hash of the individual that has this place
        ("standardized", "f8"),
        ("hits", "i8"),
        ("claimed_by", "i8"),  # the individual whose score is awaited, or _NOBODY once it is stored
    ]
)

_BLOCK = 512  # so many opcodes are hashed in one step
_RANDOM_FACTORS = np.random.PCG64(0).random_raw(_BLOCK).view(np.int64)


class _Cache(NamedTuple):
    """The scores that are kept, in a row for each place."""

    entries: Array  # _ENTRY records
    other_objectives: Array  # [place, objective]


class _Batch(NamedTuple):
    """Individuals that are scored in one call, and what the look-up finds out about them."""

    individuals: Array
    digests: Array  # [position in `individuals`]
    sources: Array  # [position]: whose score it takes, which is its own unless it is a duplicate
    missing: Array  # starts with the individuals that have to be evaluated


def with_score_cache(evaluate: Evaluator, other_objectives: int = 0) -> Evaluator:
    """An evaluator that calls `evaluate` only for individuals that it has not seen lately.

    `other_objectives` is the number of the problem's objectives after the first.
    """
    cache = _Cache(np.zeros(_PLACES, _ENTRY), np.zeros((_PLACES, other_objectives)))
    cache.entries["claimed_by"] = _NOBODY

    def evaluator(population: Population, individuals: Array, scores: Scores) -> None:
        if scores.errors.size:  # the errors of all fitness cases are too many to store
            evaluate(population, individuals, scores)
            return

        assert scores.other_objectives.shape[1] == other_objectives, "use `Problem.empty_scores`"
        digests, sources, missing = np.empty((3, len(individuals)), np.int64)
        batch = _Batch(individuals, digests, sources, missing)
        missing_count = _look_up(cache, population, batch, scores)
        try:
            if missing_count:
                evaluate(population, missing[:missing_count], scores)
        except BaseException:
            cache.entries["digest"] = 0  # or a later batch would wait for scores that never come
            raise
        _store(cache, batch, scores)

    return evaluator


@inlined
def digest_of(population: Population, individual: int) -> int:
    """A hash of all of an individual's opcodes and constants."""
    digest = 0
    for span in population.spans[individual]:
        opcodes, constants = genes_of(population.genes, span)
        for start in range(0, len(opcodes), _BLOCK):
            digest = extend_hash(digest, _hash_block(opcodes[start : start + _BLOCK]))
        for constant in constants:
            digest = extend_hash(digest, bits_of_float(constant))
    return digest


@inlined
def _hash_block(opcodes: Array) -> int:
    """A hash of up to _BLOCK opcodes. It is a sum of products, because that is vectorised."""
    total = 0
    for index in range(len(opcodes)):
        total += (signed(opcodes[index]) + 1) * _RANDOM_FACTORS[index]  # + 1, so opcode 0 counts
    return total


@kernel
def _look_up(cache: _Cache, population: Population, batch: _Batch, scores: Scores) -> int:
    """Fill the batch's arrays, and the scores that are cached. Returns how many are missing."""
    # Hashing comes first, so that the processor can overlap the slow reads of the table below.
    for position, individual in enumerate(batch.individuals):
        batch.digests[position] = digest_of(population, individual)

    missing_count = 0
    for position, individual in enumerate(batch.individuals):
        digest = batch.digests[position]
        batch.sources[position] = individual

        place = digest % _PLACES
        entry = cache.entries[place]
        if entry.digest != digest:
            entry.digest = digest
            entry.claimed_by = individual
            batch.missing[missing_count] = individual
            missing_count += 1
        elif entry.claimed_by != _NOBODY:
            batch.sources[position] = entry.claimed_by
        else:
            scores.standardized[individual] = entry.standardized
            scores.hits[individual] = entry.hits
            _copy_row(scores.other_objectives, individual, cache.other_objectives, place)
    return missing_count


@kernel
def _store(cache: _Cache, batch: _Batch, scores: Scores) -> None:
    """Fill the scores of the batch's duplicates, and put every score of the batch in the cache."""
    for position, individual in enumerate(batch.individuals):
        source = batch.sources[position]
        scores.standardized[individual] = scores.standardized[source]
        scores.hits[individual] = scores.hits[source]
        _copy_row(scores.other_objectives, individual, scores.other_objectives, source)

        place = batch.digests[position] % _PLACES
        entry = cache.entries[place]
        entry.digest = batch.digests[position]
        entry.standardized = scores.standardized[source]
        entry.hits = scores.hits[source]
        entry.claimed_by = _NOBODY
        _copy_row(cache.other_objectives, place, scores.other_objectives, source)


@inlined
def _copy_row(target: Array, target_row: int, source: Array, source_row: int) -> None:
    for column in range(target.shape[1]):
        target[target_row, column] = source[source_row, column]
