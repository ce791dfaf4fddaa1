"""Fits of one structure to several sets of data, each of which has its own constants."""

import numpy as np

from gpsfs.gp.fitting import Fitting, Unknowns
from gpsfs.gp.population import Genes, Population
from gpsfs.jit.policy import Array
from gpsfs.least_squares.fitter import Fitter


def fit_each_data_set(fitting: Fitting, unknowns: Unknowns, budget: int) -> Array:
    """Fit in place, within `budget` on each set. Returns each individual's evaluations."""
    data_sets = fitting.data_sets()
    if len(data_sets) == 1:
        return Fitter(data_sets[0], unknowns).fit(budget)

    evaluations = np.zeros(len(unknowns.population.spans), np.int64)
    for number, data_set in enumerate(data_sets):
        own_constants = slice(number, None, len(data_sets))
        own = Unknowns(
            population=with_constants_of(unknowns.population, number, len(data_sets)),
            lower=unknowns.lower[own_constants].copy(),
            upper=unknowns.upper[own_constants].copy(),
            grids=unknowns.grids[own_constants].copy(),
        )
        evaluations += Fitter(data_set, own).fit(budget)
        unknowns.population.genes.constants[own_constants] = own.population.genes.constants
    return evaluations


def with_constants_of(population: Population, data_set: int, data_sets: int) -> Population:
    """A packed population with all its opcodes, and a copy of one data set's constants alone."""
    spans = population.spans.copy()
    spans["constants"] //= data_sets
    spans["first_constant"] //= data_sets
    constants = population.genes.constants[data_set::data_sets].copy()
    return Population(Genes(population.genes.opcodes, constants), spans)
