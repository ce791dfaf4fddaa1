"""How many structures a generation really has. Several lineage labels may stand for one."""

from typing import NamedTuple

import numpy as np

from gpsfs.gp.population import Population
from gpsfs.gp.problem import Problem
from gpsfs.jit.policy import Array
from gpsfs.sfs.table import Census


class StructureCount(NamedTuple):
    """The structures among some individuals."""

    distinct: int
    largest: int  # the individuals that the commonest one has


def count_true_structures(
    problem: Problem, population: Population, census: Census, subpops: int
) -> list[StructureCount]:
    """The count for the whole population, and then for each subpopulation.

    Only one member of each label is hashed, and stands for the others.
    """
    last_members = np.zeros(len(census.table), np.int64)
    np.maximum.at(last_members, census.rows, np.arange(len(census.rows)))
    members = Population(population.genes, population.spans.take(last_members, axis=0))
    _, structure_of_row = np.unique(problem.structures(members), return_inverse=True)

    structures = structure_of_row[census.rows]
    by_subpop = structures.reshape(subpops, -1)
    return [_count(each) for each in (structures, *by_subpop)]


def _count(structures: Array) -> StructureCount:
    """`structures` has a small number for each individual."""
    members = np.bincount(structures)
    return StructureCount(int(np.count_nonzero(members)), int(members.max()))
