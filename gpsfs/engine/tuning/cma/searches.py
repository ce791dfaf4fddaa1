"""Searches: each is a strategy of `strategy.py`, at work on the constants of one individual."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpsfs.engine.generation import ImproverState
from gpsfs.engine.stages.scoring import Scorer
from gpsfs.engine.tuning.cma.probing import probe_steps
from gpsfs.engine.tuning.cma.racing import RACE, new_race, note_iteration
from gpsfs.engine.tuning.cma.strategy import Draws, Strategies, draw, learn
from gpsfs.engine.tuning.cma.trials import Trials, declarations_of_constants
from gpsfs.gp.cohort import Cohort
from gpsfs.gp.fitting import Unknowns
from gpsfs.gp.language import Language
from gpsfs.gp.population import SPAN, Genes, Population
from gpsfs.gp.randomness import Stream, new_generator, start_generator
from gpsfs.jit.memory import copy_range
from gpsfs.jit.policy import Array, inlined, kernel

_SUBJECT = np.dtype([("label", "i8"), ("subpop", "i8"), ("error", "f8")])
# The bounds of a whole number are widened by this, so that the outermost ones get their share too.
_ROUNDS_TO_SAME = 0.499
_LEAST_WHOLE_STEP = 0.3  # with less, rounding would hardly ever give another number
_PREFIX = "cma."  # of the arrays' names in a checkpoint


class Searches(NamedTuple):
    """Some searches, each with a row in all of these."""

    individuals: Population  # packed, and with the best constants that each search has seen
    subjects: Array  # of _SUBJECT: that individual's label, subpopulation and error
    races: Array  # of RACE
    strategies: Strategies

    @classmethod
    def none(cls, trees: int, samples: int) -> "Searches":
        """No searches, of the kind whose individuals have so many trees."""
        nobody = Population(Genes.empty(0, 0), np.empty((0, trees), SPAN))
        no_strategies = Strategies.empty(count=0, unknowns=0, samples=samples)
        return cls(nobody, np.empty(0, _SUBJECT), np.empty(0, RACE), no_strategies)

    @classmethod
    def joined(cls, parts: Sequence["Searches"]) -> "Searches":
        """A copy of several sets of searches, one after another."""
        return cls(
            Population.joined([part.individuals for part in parts]),
            np.concatenate([part.subjects for part in parts]),
            np.concatenate([part.races for part in parts]),
            Strategies.joined([part.strategies for part in parts]),
        )

    def take(self, which: Array) -> "Searches":
        """A copy of the listed searches."""
        return Searches(
            self.individuals.extract(which),
            self.subjects[which],
            self.races[which],
            self.strategies.take(which),
        )

    def as_arrays(self) -> ImproverState:
        """The searches under the names that checkpoints give them."""
        arrays = {
            **self.individuals.genes._asdict(),
            "spans": self.individuals.spans,
            "subjects": self.subjects,
            "races": self.races,
            **self.strategies._asdict(),
        }
        return {_PREFIX + name: array for name, array in arrays.items()}

    @classmethod
    def from_arrays(cls, state: ImproverState) -> "Searches":
        """The way back from `as_arrays`."""
        arrays = {name.removeprefix(_PREFIX): array for name, array in state.items()}
        genes = Genes._make(arrays[name] for name in Genes._fields)
        strategies = Strategies._make(arrays[name] for name in Strategies._fields)
        individuals = Population(genes, arrays["spans"])
        return cls(individuals, arrays["subjects"], arrays["races"], strategies)


def start_searches(
    unknowns: Unknowns,
    scored: Cohort,
    subpops: Array,
    samples: int,
    language: Language,
    scorer: Scorer,
) -> Searches:
    """A search from each individual of `unknowns`. `scored` has them with their errors."""
    population = unknowns.population
    subjects = np.empty(len(subpops), _SUBJECT)
    subjects["label"] = scored.labels
    subjects["subpop"] = subpops
    subjects["error"] = scored.scores.standardized

    steps = probe_steps(unknowns, subjects["error"], subpops, language, scorer)
    is_whole = declarations_of_constants(language, population)["whole"]
    steps[is_whole] = np.maximum(steps[is_whole], _LEAST_WHOLE_STEP)
    margins = np.where(is_whole, _ROUNDS_TO_SAME, 0.0)
    lower = unknowns.lower - margins
    upper = unknowns.upper + margins

    counts = population.constant_counts()
    strategies = Strategies.empty(len(counts), int(counts.max()), samples)
    races = np.empty(len(counts), RACE)
    for index, first in enumerate(population.first_constants()):
        own = slice(first, first + counts[index])
        strategies.start(index, population.genes.constants[own], steps[own], lower[own], upper[own])
        races[index] = new_race(int(counts[index]), samples)
    return Searches(population, subjects, races, strategies)


def advance(
    searches: Searches,
    iterations: int,
    leading_errors: Array,
    stream: Stream,
    language: Language,
    scorer: Scorer,
) -> None:
    """Take the searches through so many iterations, or to their ends. This changes their arrays.

    `leading_errors` has the least error in each subpopulation.
    """
    count, samples = searches.strategies.weights.shape
    owners = np.repeat(np.arange(count), samples)
    trials = Trials(searches.individuals, owners, searches.subjects["subpop"], language, scorer)
    draws = Draws.empty(searches.strategies)
    rng = new_generator()
    for iteration in range(iterations):
        drawn = np.flatnonzero(~searches.races["is_over"][owners])
        if len(drawn) == 0:
            return
        _draw_samples(searches.strategies, draws, trials.population, drawn, stream, iteration, rng)
        errors = trials.score(drawn)
        _learn_from_samples(searches, draws, trials.population, errors, leading_errors)


@kernel
def _draw_samples(
    strategies: Strategies,
    draws: Draws,
    copies: Population,
    drawn: Array,
    stream: Stream,
    iteration: int,
    rng: Array,
) -> None:
    """Fill the constants of the copies that are listed in `drawn`.

    Each strategy in turn has a copy for each of its samples.
    """
    samples = strategies.weights.shape[1]
    start_generator(rng, stream, iteration)
    for copy in drawn:
        constants = copies.genes.constants[copies.spans[copy, 0].first_constant :]
        draw(strategies, copy // samples, draws, copy % samples, rng, constants)


@kernel
def _learn_from_samples(
    searches: Searches, draws: Draws, copies: Population, errors: Array, leading_errors: Array
) -> None:
    """End the iteration of each search that is not over, given the errors of the copies."""
    samples = searches.strategies.weights.shape[1]
    for index, race in enumerate(searches.races):
        if race.is_over:
            continue
        first = index * samples
        own_errors = errors[first : first + samples]
        learn(searches.strategies, index, draws, own_errors)

        best = first + np.argmin(own_errors)
        subject = searches.subjects[index]
        if errors[best] < subject.error:
            subject.error = errors[best]
            _take_constants(searches, index, copies, best)

        state = searches.strategies.states[index]
        note_iteration(race, state.iterations, errors[best], leading_errors[subject.subpop])
        if state.is_degenerate:
            race.is_over = True


@inlined
def _take_constants(searches: Searches, index: int, copies: Population, copy: int) -> None:
    """Give a search's individual the constants of one of its copies."""
    copy_range(
        searches.individuals.genes.constants,
        searches.individuals.spans[index, 0].first_constant,
        copies.genes.constants,
        copies.spans[copy, 0].first_constant,
        searches.strategies.states[index].unknowns,
    )
