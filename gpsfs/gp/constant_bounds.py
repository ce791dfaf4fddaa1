"""The bounds that a language itself puts on the constants of its trees."""

import math

import numpy as np

from gpsfs.gp.fitting import CONTINUOUS, Unknowns
from gpsfs.gp.language import Constant, Language
from gpsfs.gp.population import Population


def with_declared_bounds(language: Language, population: Population) -> Unknowns:
    """A copy of a packed population, with each constant bounded by the range it is drawn from.

    A range is widened to hold the constant's value. One that is no parameter is held at its value.
    """
    # These start empty, which they stay for a held constant until they are widened.
    least = np.full(len(language.primitives), np.inf)
    greatest = np.full(len(language.primitives), -np.inf)
    for opcode, primitive in enumerate(language.primitives):
        if primitive.constant and primitive.parameter:
            least[opcode], greatest[opcode] = _drawn_range(primitive.constant)

    copy = population.copy()
    opcodes, values = copy.genes
    is_constant = language.grammar.opcodes["constant"][opcodes]
    constant_opcodes = opcodes[is_constant]
    return Unknowns(
        copy,
        lower=np.minimum(least[constant_opcodes], values),
        upper=np.maximum(greatest[constant_opcodes], values),
        grids=np.full(len(values), CONTINUOUS),
    )


def _drawn_range(constant: Constant) -> tuple[float, float]:
    """The least and the greatest value that a constant can be drawn as."""
    if constant.whole:
        return math.floor(constant.low), math.ceil(constant.high) - 1
    return constant.low, constant.high
