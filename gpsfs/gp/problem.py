"""The one contract between a problem and the rest of gpsfs.

A subclass of `Problem` needs a `language` and an `evaluator`. All else has a default.
docs/architecture.md has a small example.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol, TypeAlias

import numpy as np

from gpsfs.config.settings import Settings
from gpsfs.gp.constant_bounds import with_declared_bounds
from gpsfs.gp.fitting import Fitting, Unknowns
from gpsfs.gp.language import Language
from gpsfs.gp.model import Model, SavedModels
from gpsfs.gp.objectives import ERROR, Objective
from gpsfs.gp.population import Population
from gpsfs.gp.structure_hashes import structure_hashes
from gpsfs.jit.policy import Array, inlined

FRONT_FILE = "front.csv"  # a problem that `needs_front` lists it in its `files`
_SHOWN_FRONT_ENTRIES = 6


class Scores(NamedTuple):
    """What evaluation finds out, with a row for each individual."""

    standardized: Array  # the fitness, or error: lower is better; NaN or infinity is invalid
    hits: Array  # how many fitness cases, or targets, the individual meets
    errors: Array  # [individual, fitness case]; it has columns only if selection needs them
    other_objectives: Array  # [individual, objective]: those after the first, standardized too

    @classmethod
    def empty(cls, individuals: int, cases: int = 0, other_objectives: int = 0) -> "Scores":
        """Zeros for so many individuals, with room for their errors on so many fitness cases."""
        return cls(
            standardized=np.zeros(individuals),
            hits=np.zeros(individuals, np.int64),
            errors=np.zeros((individuals, cases)),
            other_objectives=np.zeros((individuals, other_objectives)),
        )

    def take(self, individuals: Array) -> "Scores":
        """A copy of some individuals' rows."""
        return Scores(*(column.take(individuals, axis=0) for column in self))

    def put(self, individuals: Array, new: "Scores") -> None:
        """Fill some individuals' rows with those of `new`, in order."""
        for column, new_values in zip(self, new, strict=True):
            column[individuals] = new_values


# `evaluate(population, individuals, scores)` fills the rows of `scores` for the listed individuals.
# A score must depend on the individual's own trees alone.
Evaluator: TypeAlias = Callable[[Population, Array, Scores], None]


class Table(NamedTuple):
    """Text in rows and columns, for the summary and the report."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]

    def lines(self) -> list[str]:
        """The table as aligned text. One of a single column is a drawing, and gets no heading."""
        rows = list(self.rows)
        if len(self.columns) > 1:
            rows.insert(0, self.columns)
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = []
        for row in rows:
            cells = [cell.ljust(width) for cell, width in zip(row, widths, strict=True)]
            lines.append("   ".join(cells).rstrip())
        return lines


@dataclass(frozen=True)
class Description:
    """What a problem has to say about one individual."""

    details: Mapping[str, Any] = field(default_factory=dict)  # for `gpsfs eval`, as JSON
    tables: Sequence[Table] = ()  # for the closing summary and lil-gp's `.bst` file
    files: Mapping[str, str] = field(default_factory=dict)  # by the names in `Problem.files`
    advice: Sequence[str] = ()  # the summary's last lines, if the run ends unsolved
    shows_answer: bool = False  # whether the tables stand for the trees, which are then not printed


class Assessment(NamedTuple):
    """The scores of a design, such as a saved circuit, and what else `gpsfs eval` prints of it."""

    standardized: float
    hits: int
    details: Mapping[str, Any]
    leading_details: Mapping[str, Any] = {}  # those that are printed before the scores


class FrontEntry(NamedTuple):
    """The best individual of one size, which is better than all smaller ones."""

    size: int
    standardized: float
    individual: Population


class Problem(ABC):
    """What is searched for. A subclass sets `language` in its `__init__`.

    Where a method takes one `individual`, that is a `Population` which holds only it.
    """

    language: Language  # the primitives, and the trees that an individual has
    settings_model: ClassVar[type[Settings]] = Settings  # declares the keys under `app`
    # The first is `Scores.standardized`, and the rest are `Scores.other_objectives`.
    objectives: Sequence[Objective] = (ERROR,)
    score_names: Sequence[str] = ()  # of its `further_scores`
    fitness_cases = 0  # how many `Scores.errors` its evaluators fill, when there is room for them
    needs_front = False  # whether every run keeps a front, because `choose_answer` needs one
    # If set, a run ends when its least error has not fallen by a twentieth in so many generations.
    settles_after: int | None = None
    size_name: ClassVar[str] = "nodes"  # the unit of `sizes`
    measure = "standard"  # how the answer is judged; results by two measures can't be compared
    # The files that it adds to the run folder. One such as ".fn" is put after `output.basename`.
    files: ClassVar[tuple[str, ...]] = ()
    pictures: Sequence[str] = ("svg",)  # the export formats, all SVG, that a report shows
    # The numbers in `Description.details` whose medians a study shows, with their headings.
    summary_details: ClassVar[Mapping[str, str]] = {}

    def __init__(self, settings: Any, seed: int) -> None:
        """`settings` is a `settings_model`. Anything random must come from the run's `seed`."""
        self.settings = settings

    # Evaluation

    @abstractmethod
    def evaluator(self) -> Evaluator:
        """The function that scores individuals.

        This is called once for each thread, so an evaluator may keep working memory.
        """

    def empty_scores(self, individuals: int, cases: int = 0) -> Scores:
        """Room for what an evaluator finds out, with the errors on so many fitness `cases`."""
        return Scores.empty(individuals, cases, other_objectives=len(self.objectives) - 1)

    def further_scores(self, individual: Population) -> Sequence[float]:
        """A value for each of `score_names`, such as an error on test data.

        These are only recorded, and never steer the search.
        """
        return ()

    def solved(self, standardized: float, hits: int) -> bool:
        """Whether an individual with these scores is a solution."""
        return standardized <= self.tolerance()

    def tolerance(self) -> float:
        """The standardized fitness below which there is nothing more to gain.

        By default it is 0 for an error. A problem that names its objectives has none.
        """
        return 0.0 if list(self.objectives) == [ERROR] else -math.inf

    def raw(self, standardized: float, hits: int) -> float:
        """The fitness in the problem's own terms, such as the food that an ant has eaten."""
        return self.objectives[0].in_own_terms(standardized)

    def notices(self) -> list[str]:
        """What the user should be told, when a run starts, of how individuals are evaluated."""
        return []

    def close(self) -> None:  # noqa: B027
        """Release what the evaluators hold."""

    # Structure and size

    def reduced(self, population: Population) -> Unknowns:
        """Packed individuals as new, simpler trees, with the bounds that CMA-ES keeps.

        They behave the same, but for what no goal wants, such as a needless eigenvalue at 0.
        `population` is left as it is. By default the trees are copies, a constant is bounded by
        the range that it is drawn from, and one that is no parameter is held at its value.

        Two reduced forms of one structure may have their constants in different orders.
        """
        return with_declared_bounds(self.language, population)

    def structures(self, population: Population) -> Array:
        """A hash of each individual's true structure, which its `reduced` form must have too.

        Canonical labels are these hashes. By default they are blind to what variables hold, and to
        the order and grouping of arguments where a primitive is `commutative` or `associative`.
        """
        return structure_hashes(self.language.primitives, population)

    def sizes(self, population: Population) -> Array:
        """Each individual's size, as parsimony and the front count it."""
        return population.sizes()

    def error_unit(self) -> float:
        """About how much error one useful node, or part, removes."""
        return 1.0

    def merit(self, standardized: Array) -> Array:
        """Errors on the scale on which parsimony adds its price for size. Lower is better."""
        return np.asarray(np.maximum(standardized, self.tolerance()) / self.error_unit())

    # Tuning

    def fitting(self) -> Fitting | None:
        """The residuals that least squares needs, if it has any. Called once for each thread."""
        return None

    def for_tuning(self) -> "Problem":
        """The problem that a run with least squares solves, whose error may suit that better."""
        return self

    # The end of a run

    def choose_answer(self, front: Sequence[FrontEntry]) -> Population:
        """The individual that a run with a front stands for. The front is by rising size.

        By default it is the last one: the smallest solution, or else the one of least error.
        """
        return front[-1].individual

    def describe(self, individual: Population) -> Description:
        """What to show and to save of a run's answer, or of an individual that is evaluated."""
        return Description()

    def describe_front(self, answer: Population, front: Sequence[FrontEntry]) -> Description:
        """Further tables and files for the end of a run, whose front may be empty."""
        if not front:
            return Description()
        shown = front[-_SHOWN_FRONT_ENTRIES:]
        objective = self.objectives[0]
        rows = []
        for entry in shown:
            rows.append([str(entry.size), f"{objective.in_own_terms(entry.standardized):.3g}"])
        columns = [self.size_name, objective.name]
        return Description(tables=[Table("End of the front", columns, rows)])

    # Using an answer

    def exports(self) -> dict[str, Callable[[Population], str]]:
        """Further formats for `gpsfs export`, by name. Each gives the text of one individual."""
        return {}

    def model(self, individual: Population) -> Model | None:
        """The individual in a form that predicts new rows, if the problem has one."""
        return None

    @classmethod
    def saved_models(cls, folder: Path) -> SavedModels | None:
        """The models in the `files` of a finished run, read without setting the problem up."""
        return None

    def assess_design(
        self, path: Path, part_tolerance: str | float | None, samples: int, seed: int
    ) -> Assessment | None:
        """Score the file of `gpsfs eval --design`; None if the problem has no such files.

        With a `part_tolerance`, also try so many `samples` of it whose parts' values are inexact.
        """
        return None


class ProblemKind(Protocol):
    """What the key `problem` names: a `Problem` subclass, or anything that can stand for one."""

    @property
    def settings_model(self) -> type[Settings]:
        """As in `Problem`."""

    @property
    def files(self) -> tuple[str, ...]:
        """As in `Problem`."""

    def __call__(self, settings: Any, seed: int) -> Problem:
        """The problem for one run, from its keys under `app` and its seed."""


def log_above(standardized: Array, floor: float) -> Array:
    """The natural logarithm of errors, counted from 0 at a floor, below which all are alike."""
    return np.asarray(np.log(np.maximum(standardized, floor)) - math.log(floor))


@inlined
def adjusted(standardized: Any) -> Any:
    """Koza's adjusted fitness, 1 / (1 + f), of a number or an array. It is 0 at worst.

    Below f = 0, where it is 1, it goes on rising as 1 + |f|.
    """
    above_zero = np.maximum(standardized, 0.0)
    below_zero = np.minimum(standardized, 0.0)
    return 1 / (1 + above_zero) - below_zero


def with_workspace(
    evaluate: Callable[..., None], workspace: Callable[[int], tuple[Any, ...]]
) -> Evaluator:
    """An evaluator from a kernel that takes further arguments, such as working memory.

    `workspace(nodes)` makes those arguments for individuals of up to so many nodes. It is called
    again whenever an individual is larger.
    """
    capacity = 0
    arguments: tuple[Any, ...] = ()

    def evaluator(population: Population, individuals: Array, scores: Scores) -> None:
        nonlocal capacity, arguments
        largest = population.largest_size()
        if largest > capacity:
            capacity = largest * 3 // 2  # with room to grow
            arguments = workspace(capacity)
        evaluate(population, individuals, scores, *arguments)

    return evaluator
