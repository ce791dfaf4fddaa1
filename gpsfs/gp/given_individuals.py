"""Individuals that the user gives for the first generation, in `init.individuals`.

The key's value is kept as a flat list of s-expressions: the trees of the first individual, then
those of the second, and so on.
"""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import BeforeValidator

from gpsfs.config.errors import Fault, InputError, quoted
from gpsfs.config.sources import decode_text, read_bytes
from gpsfs.config.values import TypeName, existing_file
from gpsfs.gp.language import Language
from gpsfs.gp.limits import Limits
from gpsfs.gp.population import Population
from gpsfs.gp.sexpr import read_individual, split_trees

_KEY = "init.individuals"
_FILE_SUFFIXES = (".sexpr", ".txt")
_MAX_FILE_BYTES = 500_000


def _parse_trees(value: object) -> list[str]:
    """All the s-expressions, each on one line, in a text, a named file or a list of either."""
    if isinstance(value, list | tuple):
        trees = []
        for item in value:
            trees.extend(_parse_trees(item))
        return trees

    if not isinstance(value, str):
        raise ValueError(f"expected s-expressions, not {quoted(value)}")
    text = _read_file(value) if value.lower().endswith(_FILE_SUFFIXES) else value
    return [" ".join(tree.split()) for tree in split_trees(text)]


def _read_file(name: str) -> str:
    try:
        path = existing_file(name)
        return decode_text(read_bytes(path, _MAX_FILE_BYTES), path)
    except InputError as error:
        raise ValueError(str(error)) from None  # which pydantic reports with the key


GivenTrees = Annotated[
    tuple[str, ...], BeforeValidator(_parse_trees), TypeName("s-expressions, or a .sexpr file")
]


def given_faults(
    language: Language, trees: tuple[str, ...], limits: Limits, population_size: int
) -> Iterator[Fault]:
    """A fault for each given individual that is unreadable or over a limit, or one too many."""
    for number, texts in enumerate(_by_individual(language, trees), start=1):
        if number > population_size:
            yield Fault(f"there are more than the population's {population_size}", _KEY)
            return

        try:
            individual = read_individual(language, texts)
        except InputError as error:
            yield Fault(f"individual {number}: {error}", _KEY)
            continue

        if not limits.allow(individual)[0]:
            measures = f"{individual.sizes()[0]} nodes and the depth {individual.depths()[0]}"
            cause = f"individual {number} has {measures}, which breaks max_nodes or max_depth"
            yield Fault(cause, _KEY)


def place_given(
    language: Language, trees: tuple[str, ...], population: Population, subpops: int
) -> Population:
    """A packed population with the given individuals in place of some of its own.

    They are dealt to the subpopulations in turn, and take the first slots of each.
    """
    given = [read_individual(language, texts) for texts in _by_individual(language, trees)]
    if not given:
        return population

    population_size = len(population.spans)
    subpop_size = population_size // subpops
    candidates = Population.joined([population, *given])
    chosen = np.arange(population_size)  # [slot]: the candidate that takes it
    for number in range(len(given)):
        place, subpop = divmod(number, subpops)
        chosen[subpop * subpop_size + place] = population_size + number
    return candidates.extract(chosen)


def _by_individual(language: Language, trees: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    step = len(language.trees)
    for start in range(0, len(trees), step):
        yield trees[start : start + step]
