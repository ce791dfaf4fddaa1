"""Individuals that the user gives for the first generation."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import BeforeValidator

from gpsfs.config.errors import Fault, InputError, quoted
from gpsfs.config.sources import decode, read_bytes
from gpsfs.config.values import Shown, existing_file
from gpsfs.gp.language import Language
from gpsfs.gp.limits import Limits
from gpsfs.gp.population import Population
from gpsfs.gp.sexpr import read_individual, split_trees

_KEY = "init.individuals"
_MAX_BYTES = 500_000


def _trees(value: object) -> list[str]:
    """All the s-expressions in lists of text, in order."""
    if isinstance(value, list | tuple):
        return [tree for item in value for tree in _trees(item)]
    if not isinstance(value, str):
        raise ValueError(f"expected s-expressions, not {quoted(value)}")
    if value.lower().endswith((".sexpr", ".txt")):
        try:
            value = decode(read_bytes(path := existing_file(value), _MAX_BYTES), path)
        except InputError as error:
            raise ValueError(str(error)) from None
    return [" ".join(tree.split()) for tree in split_trees(value)]


GivenTrees = Annotated[
    tuple[str, ...], BeforeValidator(_trees), Shown("s-expressions, or a .sexpr file")
]


def _individuals(language: Language, trees: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    step = len(language.trees)
    return (trees[start : start + step] for start in range(0, len(trees), step))


def given_faults(
    language: Language, trees: tuple[str, ...], limits: Limits, room: int
) -> Iterator[Fault]:
    for number, texts in enumerate(_individuals(language, trees), 1):
        if number > room:
            yield Fault(f"there are more than the population's {room}", _KEY)
            return
        try:
            individual = read_individual(language, texts)
        except InputError as error:
            yield Fault(f"individual {number}: {error}", _KEY)
            continue
        if not limits.allow(individual)[0]:
            facts = f"{individual.sizes()[0]} nodes and the depth {individual.depths()[0]}"
            yield Fault(
                f"individual {number} has {facts}, which breaks max_nodes or max_depth", _KEY
            )


def place_given(
    language: Language, trees: tuple[str, ...], population: Population, subpops: int
) -> Population:
    """They are dealt to the subpopulations in turn, and replace random individuals."""
    given = [read_individual(language, texts) for texts in _individuals(language, trees)]
    if not given:
        return population
    total, turns = len(population.spans), np.arange(len(given))
    chosen = np.arange(total)
    chosen[turns % subpops * (total // subpops) + turns // subpops] = total + turns
    return Population.joined([population, *given]).extract(chosen)
