"""Lexicase selection: on one fitness case after another, instead of on their total.

For each choice the cases are taken in a new random order. Each case keeps those of the survivors so
far whose error on it is within the case's epsilon of the least among them. When one is left, or
the cases run out, one of the survivors is drawn. Plain lexicase has an epsilon of 0.

Two things save most of the work. Individuals with the same errors survive or fail together, so
they are handled as one *group*. And the survivors of a case that comes first are always the same,
so they are found only once.
"""

from typing import NamedTuple

import numpy as np

from gpsfs.gp.randomness import Stream, integer_below, new_generator, start_generator
from gpsfs.gp.selection.base import Selection, SelectionPool
from gpsfs.jit.hashing import bits_of_float, extend_hash
from gpsfs.jit.memory import copy_range
from gpsfs.jit.policy import Array, inlined, kernel, unsigned

_WORST_ERROR = 1e300  # stands for NaN and infinity, so that sums and differences stay finite


class _Candidates(NamedTuple):
    """The candidates of one subpopulation, in groups with the same errors."""

    errors: Array  # [case, group]
    epsilons: Array  # [case]
    members: Array  # individuals, group by group
    member_bounds: Array  # [group]: where its members start, and at last where all of them end
    first_survivors: Array  # case by case, the groups that survive it if it comes first
    survivor_bounds: Array  # [case]: where those groups start, and at last where all of them end


class Lexicase(Selection):
    """Each case in turn keeps those with the least error; one of the survivors is drawn."""

    name = "lexicase"
    needs_cases = True

    def epsilons(self, errors: Array) -> Array:
        """How far above the least error each case lets one be, given errors[individual, case]."""
        return np.zeros(errors.shape[1])

    def select(self, pool: SelectionPool, draws: Array, stream: Stream) -> Array:
        chosen = np.empty_like(draws)
        draw_bounds = draws.searchsorted(np.arange(pool.subpop_count() + 1))
        for subpop in np.unique(draws).tolist():
            candidates = self._candidates(pool, subpop)
            cases, groups = candidates.errors.shape
            case_order = np.arange(cases)
            survivors = np.empty(groups, np.int64)
            own_choices = chosen[draw_bounds[subpop] : draw_bounds[subpop + 1]]
            _choose(
                candidates, stream.fork(subpop), new_generator(), case_order, survivors, own_choices
            )
        return chosen

    def _candidates(self, pool: SelectionPool, subpop: int) -> _Candidates:
        """A subpopulation's valid members, or all of its members if none is valid."""
        members = pool.members_of(subpop)
        is_valid = pool.fitness[members] < np.inf
        if is_valid.any():
            members = members[is_valid]

        errors = np.fmin(pool.errors[members], _WORST_ERROR)  # [member, case]
        epsilons = self.epsilons(errors)
        order, group_starts = _group_equal_rows(errors)
        group_errors = np.ascontiguousarray(errors[order[group_starts]].T)  # [case, group]

        thresholds = group_errors.min(axis=1) + epsilons
        cases, groups = np.nonzero(group_errors <= thresholds[:, np.newaxis])
        return _Candidates(
            errors=group_errors,
            epsilons=epsilons,
            members=members[order],
            member_bounds=np.append(group_starts, len(members)),
            first_survivors=np.ascontiguousarray(groups),
            survivor_bounds=cases.searchsorted(np.arange(len(epsilons) + 1)),
        )


class EpsilonLexicase(Lexicase):
    """Lexicase for real errors: a case keeps those within its median absolute deviation of the
    best that is left (La Cava's semi-dynamic form)."""

    name = "epsilon_lexicase"

    def epsilons(self, errors: Array) -> Array:
        by_case = np.ascontiguousarray(errors.T)
        medians = np.median(by_case, axis=1, keepdims=True)
        return np.asarray(np.median(abs(by_case - medians), axis=1))


def _group_equal_rows(errors: Array) -> tuple[Array, Array]:
    """An order of the rows that puts equal ones together, and where in it each group starts."""
    digests = np.zeros(len(errors), np.int64)
    _hash_rows(errors, digests)
    order = np.argsort(digests, kind="stable")
    _, group_starts = np.unique(digests[order], return_index=True)
    return order, group_starts


@kernel
def _hash_rows(errors: Array, digests: Array) -> None:
    """Fill `digests` with a hash of each row of `errors`."""
    for index, row in enumerate(errors):
        digest = 0
        for error in row:
            digest = extend_hash(digest, bits_of_float(error))
        digests[index] = digest


@kernel
def _choose(
    candidates: _Candidates,
    stream: Stream,
    rng: Array,
    case_order: Array,
    survivors: Array,
    chosen: Array,
) -> None:
    """Fill `chosen` with individuals.

    `case_order` lists all the cases, and is shuffled further for each choice. `survivors` is
    working memory, with room for all the groups.
    """
    start_generator(rng, stream, 0)
    for draw in range(len(chosen)):
        first_case = _draw_next_case(case_order, 0, rng)
        first = candidates.survivor_bounds[first_case]
        count = candidates.survivor_bounds[first_case + 1] - first
        copy_range(survivors, 0, candidates.first_survivors, first, count)

        for turn in range(1, len(case_order)):
            if count == 1:
                break
            case = _draw_next_case(case_order, turn, rng)
            count = _keep_best(
                candidates.errors[case], candidates.epsilons[case], survivors[:count]
            )

        chosen[draw] = _draw_member(candidates, survivors[:count], rng)


@inlined
def _draw_next_case(case_order: Array, turn: int, rng: Array) -> int:
    """One step of a Fisher-Yates shuffle: move a case that has had no turn to this one."""
    other = turn + integer_below(rng, len(case_order) - turn)
    case_order[turn], case_order[other] = case_order[other], case_order[turn]
    return int(case_order[turn])


@inlined
def _keep_best(errors: Array, epsilon: float, groups: Array) -> int:
    """Move the groups that survive a case to the front of `groups`, and return their number."""
    least = np.inf
    for group in groups:
        least = min(least, errors[unsigned(group)])

    # Every group is written, and the next one overwrites it unless it is kept. To write within the
    # `if` makes a branch that the processor can't predict, and a run 60% slower.
    kept = 0
    for group in groups:
        groups[unsigned(kept)] = group
        if errors[unsigned(group)] <= least + epsilon:
            kept += 1
    return kept


@inlined
def _draw_member(candidates: _Candidates, groups: Array, rng: Array) -> int:
    """Draw one individual from some groups. All their members are equally likely."""
    bounds = candidates.member_bounds
    total = 0
    for group in groups:
        total += bounds[group + 1] - bounds[group]

    remaining = integer_below(rng, total)
    position = 0
    for group in groups:
        position = bounds[group] + remaining
        if position < bounds[group + 1]:
            break
        remaining -= bounds[group + 1] - bounds[group]
    return int(candidates.members[position])
