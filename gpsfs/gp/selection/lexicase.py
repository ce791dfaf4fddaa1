"""Selection on one fitness case after another, in random order, instead of on their total."""

from typing import NamedTuple

import numpy as np

from gpsfs.gp.randomness import Stream, below, generator, start
from gpsfs.gp.selection.base import Pool, Selection
from gpsfs.jit.hashing import absorb, bits
from gpsfs.jit.memory import copy_range
from gpsfs.jit.policy import Array, inlined, kernel


class _Field(NamedTuple):
    """Individuals with the same errors are one class, and pass or fail together."""

    errors: Array  # [case, class]
    slack: Array  # [case]
    passed: Array  # case by case: the classes that it keeps if it comes first
    bounds: Array  # [case]: in `passed`, and then its end
    members: Array  # class by class
    starts: Array  # [class]: in `members`, and then their end


class Lexicase(Selection):
    """Each case in turn keeps those with the least error; one of the survivors is drawn."""

    name = "lexicase"
    needs_cases = True

    def slack(self, errors: Array) -> Array:
        return np.zeros(errors.shape[1])

    def select(self, pool: Pool, draws: Array, stream: Stream) -> Array:
        chosen, ends = np.empty_like(draws), draws.searchsorted(np.arange(len(pool.bounds)))
        for subpop in np.flatnonzero(np.diff(ends)).tolist():
            members = pool.members[pool.bounds[subpop] : pool.bounds[subpop + 1]]
            is_valid = pool.fitness[members] < np.inf
            field = self._field(pool, members[is_valid] if is_valid.any() else members)
            work = np.arange(len(field.slack)), np.empty(len(field.starts), np.int64)
            _choose(
                field,
                stream.fork(subpop),
                generator(),
                *work,
                chosen[ends[subpop] : ends[subpop + 1]],
            )
        return chosen

    def _field(self, pool: Pool, members: Array) -> _Field:
        errors, digests = np.fmin(pool.errors[members], 1e300), np.zeros(len(members), np.int64)
        _digest(errors, digests)
        order = np.argsort(digests, kind="stable")
        firsts = np.unique(digests[order], return_index=True)[1]
        by_case = np.ascontiguousarray(errors[order[firsts]].T)
        slack = self.slack(errors)
        cases, passed = np.nonzero(by_case <= (by_case.min(axis=1) + slack)[:, None])
        bounds = cases.searchsorted(np.arange(len(slack) + 1))
        return _Field(
            by_case,
            slack,
            np.ascontiguousarray(passed),
            bounds,
            members[order],
            np.append(firsts, len(members)),
        )


class EpsilonLexicase(Lexicase):
    """Lexicase for real errors: a case keeps those within its median absolute deviation of the
    best that is left (La Cava's semi-dynamic form)."""

    name = "epsilon_lexicase"

    def slack(self, errors: Array) -> Array:
        by_case = np.ascontiguousarray(errors.T)
        return np.asarray(np.median(abs(by_case - np.median(by_case, axis=1)[:, None]), axis=1))


@kernel
def _digest(errors: Array, digests: Array) -> None:
    for individual, row in enumerate(errors):
        digest = 0
        for error in row:
            digest = absorb(digest, bits(error))
        digests[individual] = digest


@kernel
def _choose(
    field: _Field, stream: Stream, rng: Array, cases: Array, left: Array, chosen: Array
) -> None:
    start(rng, stream, 0)
    for draw in range(len(chosen)):
        count = 0
        for turn in range(len(cases)):
            other = turn + below(rng, len(cases) - turn)
            case, cases[other] = cases[other], cases[turn]
            cases[turn] = case
            if turn:
                count = _sift(field.errors[case], field.slack[case], left[:count])
            else:
                count = field.bounds[case + 1] - field.bounds[case]
                copy_range(left, 0, field.passed, field.bounds[case], count)
            if count == 1:
                break
        chosen[draw] = _draw_member(field, left[:count], rng)


@inlined
def _sift(errors: Array, slack: float, left: Array) -> int:
    least, kept = np.inf, 0
    for each in left:
        least = min(least, errors[np.uint64(each)])
    for each in left:
        left[np.uint64(kept)] = each
        kept += errors[np.uint64(each)] <= least + slack
    return kept


@inlined
def _draw_member(field: _Field, classes: Array, rng: Array) -> int:
    total = 0
    for each in classes:
        total += field.starts[each + 1] - field.starts[each]
    place = below(rng, total)
    for each in classes:
        place += field.starts[each]
        if place < field.starts[each + 1]:
            break
        place -= field.starts[each + 1]
    return int(field.members[place])
