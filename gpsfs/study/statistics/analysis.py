"""All the comparisons of one report, from which its finding, figures and tables are made."""

from typing import NamedTuple

from gpsfs.runs.storage.result import StopReason
from gpsfs.study.groups import RunCollection
from gpsfs.study.statistics.comparison import Comparison, compare_levels
from gpsfs.study.statistics.panels import Panel, split_into_panels
from gpsfs.study.statistics.samples import Moment, column_of, common_moment
from gpsfs.study.statistics.scores import FITNESS, ChosenScores

TIME_UNITS = ("generation", "evaluations")
# Two tests with the same verdict say the same if their A12 differ by no more than this.
NEGLIGIBLE_A12 = 0.05


class Analysis(NamedTuple):
    """Each list has a comparison for every panel whose runs have recorded the score."""

    collection: RunCollection
    panels: list[Panel]
    main_unit: str  # the time unit in which the finding is stated
    fitness_by_unit: dict[str, list[Comparison]]
    by_score: dict[str, list[Comparison]]  # for each chosen score that any run has

    @property
    def leading(self) -> list[Comparison]:
        """The comparisons that the finding and the files for a paper are about."""
        return next(iter(self.by_score.values()), [])

    @property
    def other_unit(self) -> str:
        return "evaluations" if self.main_unit == "generation" else "generation"

    def units_agree(self) -> bool:
        """Whether the fitness gives the same picture at equal generations and equal evaluations."""
        by_generation, by_evaluations = self.fitness_by_unit.values()
        for one, other in zip(by_generation, by_evaluations, strict=True):
            for test, other_test in zip(one.tests, other.tests, strict=True):
                if test.is_significant != other_test.is_significant:
                    return False
                if abs(test.a12 - other_test.a12) > NEGLIGIBLE_A12:
                    return False
        return True


def analyse(collection: RunCollection, scores: ChosenScores) -> Analysis:
    """Read the runs' histories, and compare the levels by the fitness and by these scores."""
    panels = split_into_panels(collection, columns=scores.names)
    main_unit = _main_unit(collection)
    fitness_by_unit = {unit: _compare(collection, panels, FITNESS, unit) for unit in TIME_UNITS}

    by_score = {}
    for name in scores.names:
        if name == FITNESS:
            comparisons = fitness_by_unit[main_unit]
        else:
            comparisons = _compare(collection, panels, name, main_unit, scores.directions.get(name))
        if comparisons:
            by_score[name] = comparisons
    return Analysis(collection, panels, main_unit, fitness_by_unit, by_score)


def _main_unit(collection: RunCollection) -> str:
    """The unit in which the user has named a moment, or else the one that the budget is in."""
    if collection.at.generation is not None:
        return "generation"
    if collection.at.evaluations is not None:
        return "evaluations"
    reasons = {result.stop_reason for result in collection.results}
    return "evaluations" if StopReason.MAX_EVALUATIONS in reasons else "generation"


def _compare(
    collection: RunCollection,
    panels: list[Panel],
    score_name: str,
    unit: str,
    maximize: bool | None = None,
) -> list[Comparison]:
    comparisons = []
    for panel in panels:
        moment = _moment(collection, panel, score_name, unit)
        comparison = compare_levels(panel, score_name, moment, bool(collection.compare), maximize)
        if comparison:
            comparisons.append(comparison)
    return comparisons


def _moment(collection: RunCollection, panel: Panel, score_name: str, unit: str) -> Moment:
    """The fitness is compared at a moment that all runs saw, and the rest at the runs' ends.

    A moment that the user has named also holds for any score that is known by generation.
    """
    if not collection.compare:
        return Moment(unit)
    asked_time = getattr(collection.at, unit)
    if score_name == FITNESS:
        return common_moment(panel, unit, asked_time)

    column = column_of(score_name)
    has_column = any(column in history.columns for history in panel.histories)
    if asked_time is not None and has_column:
        return common_moment(panel, unit, asked_time)
    return Moment(unit)
