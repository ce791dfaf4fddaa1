"""Runs that exist only in memory, with numbers that can be worked through by hand."""

from pathlib import Path

import numpy as np

from gpsfs.gp.objectives import ERROR
from gpsfs.runs.storage.result import BestIndividual, Result
from gpsfs.study.groups import RunCollection, RunGroup
from gpsfs.study.records import RunRecord, RunStatus
from gpsfs.study.statistics.analysis import Analysis
from gpsfs.study.statistics.comparison import compare_levels
from gpsfs.study.statistics.history import RunHistory
from gpsfs.study.statistics.panels import LevelRuns, Panel
from gpsfs.study.statistics.samples import Moment, common_moment
from gpsfs.study.study_file import ComparisonTimes


def made_up_run(solved_in=None, fitness=0.0, objectives=(ERROR,), **fields):
    """A run of 100 individuals. Its last generation, which is 50 if unsolved, has the fitness."""
    solved = solved_in is not None
    generations = np.arange((solved_in if solved else 50) + 1)
    best_of_run = np.full(len(generations), objectives[0].in_own_terms(1000.0))
    best_of_run[-1] = fitness
    result = Result(
        folder=Path(),
        problem="made up",
        seed=1,
        solved=solved,
        stop_reason="solved" if solved else "max_generations",
        individuals=100,
        generations=len(generations) - 1,
        evaluations=100 * len(generations),
        solved_generation=solved_in,
        solved_evaluations=100 * len(generations) if solved else None,
        seconds=1.0,
        best=BestIndividual(objectives[0].standardized(fitness), 0, 0, 0, 0, 5, 2, []),
        details={},
        inputs={},
        tables=[],
        tree_names=[],
        objectives=list(objectives),
        **fields,
    )
    columns = {
        "generation": generations,
        "evaluations": 100 * (generations + 1),
        "best_of_run": best_of_run,
    }
    return RunHistory(RunRecord(Path(), 1, RunStatus.FINISHED, result=result), columns)


def level(*histories):
    group = RunGroup({}, "", [history.record for history in histories])
    return LevelRuns(group, list(histories))


def compared(levels, score="fitness", title="only", unit="generation"):
    panel = Panel("method", {"problem": title}, levels)
    moment = common_moment(panel, unit, None) if score == "fitness" else Moment(unit)
    return compare_levels(panel, score, moment)


def analysis_of(levels_by_title, score="fitness"):
    """The analysis of panels by one score."""

    def comparisons(name, unit="generation"):
        return [compared(levels, name, title, unit) for title, levels in levels_by_title.items()]

    by_unit = {unit: comparisons("fitness", unit) for unit in ("generation", "evaluations")}
    panels = [comparison.panel for comparison in by_unit["generation"]]
    groups = [runs.group for panel in panels for runs in panel.runs_by_level.values()]
    collection = RunCollection("made up", Path(), groups, "method", ComparisonTimes())
    return Analysis(collection, panels, "generation", by_unit, {score: comparisons(score)})
