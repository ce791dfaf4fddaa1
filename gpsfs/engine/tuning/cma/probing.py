"""How far a search first moves each constant.

A child has inherited most of its values, and some are so finely set that any ordinary step would
undo its parent's search. Others belong to a part that does nothing yet, and have far to go. So each
constant is moved up and down alone, and its step is scaled toward one that changes the error by a
tenth. CMA-ES would learn these scales too, but in many times the evaluations.
"""

import numpy as np

from gpsfs.engine.stages.scoring import Scorer
from gpsfs.engine.tuning.cma.trials import Trials, declarations_of_constants
from gpsfs.gp.fitting import Unknowns
from gpsfs.gp.language import Language
from gpsfs.jit.policy import Array

_PROBE = 0.06  # how far a constant is moved, as a share of the range that it is drawn from
_WIDEST_RANGE = 1e100  # so that the square of a step is still a finite number
_WANTED_CHANGE = 0.1  # as a share of the error
# The change of the error grows as the step on a slope, and as its square at a minimum. This power
# of the wanted ratio lies between what suits the two.
_CORRECTION_POWER = 0.7
_CORRECTION_RANGE = (1 / 30, 4)


def probe_steps(
    unknowns: Unknowns, errors: Array, subpops: Array, language: Language, scorer: Scorer
) -> Array:
    """A step for each constant of some individuals, which have these errors and subpopulations."""
    population = unknowns.population
    values = population.genes.constants
    every_constant = np.arange(len(values))
    owners = np.repeat(np.arange(len(errors)), population.constant_counts())

    # Copy number i is for moving constant number i.
    trials = Trials(population, owners, subpops, language, scorer)
    place_in_owner = every_constant - population.first_constants()[owners]
    moved = trials.population.first_constants() + place_in_owner

    def relative_change(moves: Array) -> Array:
        new_values = np.clip(values + moves, unknowns.lower, unknowns.upper)
        trials.population.genes.constants[moved] = new_values
        return np.asarray(np.abs(trials.score(every_constant) / errors[owners] - 1))

    probes = _PROBE * _ranges(unknowns, language)
    with np.errstate(all="ignore"):  # an error may be 0 or infinite, and a change too
        change = (relative_change(probes) + relative_change(-probes)) / 2
        correction = (_WANTED_CHANGE / change) ** _CORRECTION_POWER
    correction[np.isnan(correction)] = np.inf  # nothing was learnt, so the search looks further
    return np.asarray(probes * np.clip(correction, *_CORRECTION_RANGE))


def _ranges(unknowns: Unknowns, language: Language) -> Array:
    """The width of the range that each constant is drawn from, or its size if it has outgrown that.

    A constant that has bounds can't outgrow its range. One whose range is a single value gets 1.
    """
    widths = declarations_of_constants(language, unknowns.population)["span"]
    widths[widths == 0] = 1.0
    is_unbounded = np.isinf(unknowns.upper - unknowns.lower)
    sizes = np.abs(unknowns.population.genes.constants)
    ranges = np.where(is_unbounded, np.maximum(widths, sizes), widths)
    return np.asarray(np.minimum(ranges, _WIDEST_RANGE))
