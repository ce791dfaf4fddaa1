"""The best individuals of the whole run: the champions, and the fronts."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np

from gpsfs.gp.cohort import Cohort
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Problem


class Champion(NamedTuple):
    """A copy of one good individual, with its scores and where it was found."""

    standardized: float
    hits: int
    generation: int
    subpop: int  # counted from 1
    individual: Population

    @classmethod
    def from_slot(cls, cohort: Cohort, slot: int, generation: int, subpop_size: int) -> "Champion":
        """The individual in one slot of a generation's cohort."""
        return cls(
            standardized=float(cohort.scores.standardized[slot]),
            hits=int(cohort.scores.hits[slot]),
            generation=generation,
            subpop=slot // subpop_size + 1,
            individual=cohort.population.extract(np.array([slot])),
        )

    @classmethod
    def from_front(cls, front: Cohort, slot: int) -> "Champion":
        """An entry of a Pareto front, which does not know the subpopulations that they were in."""
        born = int(front.pedigree["born"][slot])
        return cls.from_slot(front, slot, born, subpop_size=len(front.labels))

    def identity(self) -> bytes:
        """Equal for two champions exactly when they have the same trees."""
        genes = self.individual.genes
        return genes.opcodes.tobytes() + genes.constants.tobytes()


# By rising size. Each entry has a lower error than all smaller ones, and only the last one can be
# a solution, as a larger solution has nothing to add. A solution stays until a better one comes,
# even if something smaller that is no solution gets a lower error.
Front: TypeAlias = dict[int, Champion]


class Moment(NamedTuple):
    """How far a run had come when something happened."""

    generation: int
    evaluations: int


class Archive(NamedTuple):
    """What a run keeps of all its generations. It outlives a restart."""

    champions: list[Champion]  # those of least error, best first
    front: Front  # empty in a run that keeps none
    solved_at: Moment | None  # when `best` was first a solution
    pareto_front: Cohort | None = None  # where the run has several of its problem's objectives

    @property
    def best(self) -> Champion:
        """The best of the run; with a front by size, the smallest solution if there is one."""
        if self.pareto_front is not None:
            return Champion.from_front(self.pareto_front, 0)
        if self.front:
            return self.front[max(self.front)]
        return self.champions[0]


def updated_champions(
    champions: list[Champion], most: int, cohort: Cohort, generation: int, subpop_size: int
) -> list[Champion]:
    """The `most` best distinct individuals of `champions` and the cohort, the earlier on a tie.

    If the cohort adds none, this is the very list that was given.
    """
    fitness = cohort.scores.standardized
    if len(champions) < most:
        slots = np.arange(len(fitness))
    else:
        slots = np.flatnonzero(fitness < champions[-1].standardized)
    if len(slots) == 0:
        return champions

    known = {champion.identity() for champion in champions}
    added: list[Champion] = []
    best_first = slots[np.argsort(fitness[slots], kind="stable")]
    for slot in best_first:
        candidate = Champion.from_slot(cohort, int(slot), generation, subpop_size)
        if candidate.identity() not in known:
            known.add(candidate.identity())
            added.append(candidate)
        if len(added) == most:
            break
    if not added:
        return champions
    return sorted(champions + added, key=lambda champion: champion.standardized)[:most]


def updated_front(
    front: Front, problem: Problem, cohort: Cohort, generation: int, subpop_size: int
) -> Front:
    """The front with the cohort's best of each size, where that is better than what it had."""
    fitness = cohort.scores.standardized
    sizes = problem.sizes(cohort.population)
    by_size_then_error = np.lexsort((fitness, sizes))
    _, first_of_each_size = np.unique(sizes[by_size_then_error], return_index=True)

    candidates = list(front.items())
    for slot in by_size_then_error[first_of_each_size].tolist():
        size = int(sizes[slot])
        if not _is_dominated(front, size, float(fitness[slot])):  # spares a copy of the individual
            candidates.append((size, Champion.from_slot(cohort, slot, generation, subpop_size)))
    return _with_solution_of(front, front_among(candidates, problem), problem)


def _with_solution_of(old: Front, new: Front, problem: Problem) -> Front:
    """The new front, but ending in the old one's solution unless it has one that is no larger.

    Where `solved` goes by hits, a smaller individual can have a lower error and yet be no solution.
    """
    old_size = _size_of_solution(old, problem)
    if old_size is None:
        return new
    new_size = _size_of_solution(new, problem)
    if new_size is not None and new_size <= old_size:
        return new
    smaller = {size: entry for size, entry in new.items() if size < old_size}
    return smaller | {old_size: old[old_size]}


def _size_of_solution(front: Front, problem: Problem) -> int | None:
    """The size of the front's last entry, if that is a solution."""
    if not front:
        return None
    size = max(front)
    return size if problem.solved(front[size].standardized, front[size].hits) else None


def _is_dominated(front: Front, size: int, error: float) -> bool:
    """Whether the front has an entry that is no larger and no worse."""
    for entry_size, entry in front.items():
        if entry_size <= size and entry.standardized <= error:
            return True
    return False


def front_among(candidates: Iterable[tuple[int, Champion]], problem: Problem) -> Front:
    """The front of some individuals, each given with its size. The earlier wins a tie."""

    def size_then_error(candidate: tuple[int, Champion]) -> tuple[int, float]:
        size, champion = candidate
        return size, champion.standardized

    front: Front = {}
    least_error = np.inf
    for size, champion in sorted(candidates, key=size_then_error):
        if front and champion.standardized >= least_error:
            continue
        front[size] = champion
        least_error = champion.standardized
        if problem.solved(champion.standardized, champion.hits):
            break
    return front
