"""The one contract between a problem and the engine."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol, TypeAlias

import numpy as np

from gpsfs.config.settings import Settings
from gpsfs.gp.fitting import Fitting
from gpsfs.gp.language import Language
from gpsfs.gp.model import Model, SavedModels
from gpsfs.gp.population import Population
from gpsfs.gp.shapes import tree_shapes
from gpsfs.jit.policy import Array, inlined

FRONT_FILE = "front.csv"  # a problem that `needs_front` lists it in its `files`


class Scores(NamedTuple):
    """By individual. Standardized fitness is 0 at best; NaN or infinity marks it as invalid."""

    standardized: Array
    hits: Array
    errors: Array  # [individual, fitness case]; it has columns only if selection needs them

    @classmethod
    def empty(cls, individuals: int, cases: int = 0) -> "Scores":
        return cls(
            np.zeros(individuals), np.zeros(individuals, np.int64), np.zeros((individuals, cases))
        )

    def take(self, individuals: Array) -> "Scores":
        return Scores(*(column.take(individuals, axis=0) for column in self))


# Scores the listed individuals of a population, each from its own trees alone.
Evaluator: TypeAlias = Callable[[Population, Array, Scores], None]


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]

    def lines(self) -> list[str]:
        """As aligned text. A table of one column is a drawing, and needs no heading."""
        rows = [self.columns, *self.rows] if len(self.columns) > 1 else self.rows
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return ["   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


@dataclass(frozen=True)
class Description:
    """What a problem has to say about one individual."""

    details: Mapping[str, Any] = field(default_factory=dict)  # for `gpsfs eval`, as JSON
    tables: Sequence[Table] = ()  # for the closing summary and `.bst`
    files: Mapping[str, str] = field(default_factory=dict)  # by the names in `Problem.files`
    advice: Sequence[str] = ()  # the summary's last lines, if the run ends unsolved
    shows_answer: bool = False  # whether the tables stand for the trees, which are then not printed


class Assessment(NamedTuple):
    """The scores of one design, and what else `gpsfs eval` prints of it."""

    standardized: float
    hits: int
    details: Mapping[str, Any]


class FrontEntry(NamedTuple):
    size: int
    standardized: float
    individual: Population


class Problem(ABC):
    """Subclasses set `language` in `__init__`, and draw anything random from the seed."""

    settings_model: ClassVar[type[Settings]] = Settings  # the keys under `app`
    files: ClassVar[tuple[str, ...]] = ()  # for the run folder; ".x" follows the base name
    size_name: ClassVar[str] = "nodes"
    measure = "standard"  # how the answer is judged; results by two measures can't be compared
    pictures: Sequence[str] = ("svg",)  # the export formats, all SVG, that a report shows
    fitness_cases = 0  # how many `Scores.errors` its evaluators fill, when asked
    needs_front = False  # even without tuning, since `choose_answer` weighs error against size
    language: Language

    def __init__(self, settings: Any, seed: int) -> None:
        self.settings = settings

    @abstractmethod
    def evaluator(self) -> Evaluator:
        """Called once for each thread, so an evaluator may keep working memory."""

    def solved(self, standardized: float, hits: int) -> bool:
        return standardized <= self.tolerance()

    def tolerance(self) -> float:
        """The standardized fitness below which there is nothing more to gain."""
        return 0.0

    def for_tuning(self) -> "Problem":
        """The problem as a run with `tune.enabled` poses it."""
        return self

    def error_unit(self) -> float:
        """For tuning: about how much error one useful part, or node, removes."""
        return 1.0

    def merit(self, standardized: Array) -> Array:
        """The error on the scale on which `tune.parsimony` prices size."""
        return np.asarray(np.maximum(standardized, self.tolerance()) / self.error_unit())

    def fitting(self) -> Fitting | None:
        """For `tune.enabled`; called once for each thread."""
        return None

    def sizes(self, population: Population) -> Array:
        """What tuning keeps small, in the unit `size_name`."""
        return population.sizes()

    def structures(self, population: Population) -> Array:
        """For canonical labels: a hash of each individual's structure."""
        return tree_shapes(population, self.language.grammar.opcodes)

    def raw(self, standardized: float, hits: int) -> float:
        """Fitness in the problem's own terms."""
        return standardized

    def choose_answer(self, front: Sequence[FrontEntry]) -> Population:
        """What a run with a front stands for: its smallest solution, or else its least error."""
        return front[-1].individual

    def describe(self, individual: Population) -> Description:
        return Description()

    def describe_front(self, answer: Population, front: Sequence[FrontEntry]) -> Description:
        """More for the end of a run, whose front may be empty."""
        rows = [[str(size), f"{standardized:.3g}"] for size, standardized, _ in front[-6:]]
        return Description(
            tables=[Table("End of the front", [self.size_name, "error"], rows)] * bool(rows)
        )

    def exports(self) -> dict[str, Callable[[Population], str]]:
        """Further formats for `gpsfs export`, by name."""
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
        """Score the file of `gpsfs eval --design`; None if the problem has no such files."""
        return None

    def notices(self) -> list[str]:
        """What the user should know of how individuals are evaluated."""
        return []

    def close(self) -> None:  # noqa: B027
        """Release what the evaluators hold."""


class ProblemKind(Protocol):
    """Makes a problem from its settings and the run's seed, as a `Problem` subclass does."""

    @property
    def settings_model(self) -> type[Settings]: ...

    @property
    def files(self) -> tuple[str, ...]: ...

    def __call__(self, settings: Any, seed: int) -> Problem: ...


@inlined
def adjusted(standardized: Any) -> Any:
    return 1 / (1 + standardized)


def with_workspace(
    evaluate: Callable[..., None], workspace: Callable[[int], tuple[Any, ...]]
) -> Evaluator:
    """An evaluator from a kernel that takes further arguments, such as working memory.

    `workspace` makes them for individuals of up to so many nodes, and again when they outgrow it.
    """
    capacity, arguments = 0, tuple[Any, ...]()

    def evaluator(population: Population, individuals: Array, scores: Scores) -> None:
        nonlocal capacity, arguments
        if (largest := population.largest()) > capacity:
            capacity = largest * 3 // 2
            arguments = workspace(capacity)
        evaluate(population, individuals, scores, *arguments)

    return evaluator
