"""Plots of fronts: a run's best fitness at each size, and the fronts of several objectives."""

from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gpsfs.config.errors import InputError
from gpsfs.gp.objectives import SIZE, Objective
from gpsfs.gp.problem import FRONT_FILE
from gpsfs.jit.policy import Array
from gpsfs.presentation.plots import plot_svg
from gpsfs.runs.storage.front_csv import read_front_rows
from gpsfs.runs.storage.result import Result
from gpsfs.study.report.grid import Plot, colour, shortened
from gpsfs.study.report.score_axis import plottable, scale_linearly, scale_score_axis
from gpsfs.study.statistics.panels import Panel
from gpsfs.study.statistics.scores import size_name

_CROWDED_BELOW = 0.1  # the median as a share of the largest value

# A run's front: for each objective, its values in the problem's own terms.
_Front = dict[Objective, Array]


def read_front_values(run_folder: Path, objectives: list[Objective]) -> _Front:
    """The values of a run's objectives, and the sizes. A damaged file is an InputError."""
    rows = read_front_rows(run_folder / FRONT_FILE)
    front = {SIZE: np.array([row.size for row in rows], float)}
    for index, objective in enumerate(objectives):
        if all(objective.name in row.numbers for row in rows):
            values = np.array([row.numbers[objective.name] for row in rows])
        elif index == 0:
            values = objective.in_own_terms(np.array([row.numbers["standardized"] for row in rows]))
        else:
            raise InputError(f"{run_folder / FRONT_FILE} has no column {objective.name}")
        front[objective] = plottable(values)
    return front


def size_front_svg(run_folder: Path, fitness: Objective, size_label: str) -> str | None:
    """The plot of a run's best fitness by size as SVG, or None for a run that has no front."""
    front = read_front_values(run_folder, [fitness])
    if len(front[SIZE]) == 0:
        return None

    def draw(figure: Any) -> None:
        axes = figure.add_subplot(xlabel=size_label, title="The front")
        axes.set_ylabel(fitness.name, parse_math=False)
        axes.step(front[SIZE], front[fitness], "o-", where="post", color="#1f4e8c", clip_on=False)
        scale_score_axis(axes, "y", front[fitness], fitness.maximize)
        axes.xaxis.get_major_locator().set_params(integer=True)

    return plot_svg(draw)


class _Pair(NamedTuple):
    """The objectives on the axes of one plot."""

    x: Objective
    y: Objective


class _LevelFronts(NamedTuple):
    title: str
    colour: str
    objectives: list[Objective]
    size_label: str
    fronts: list[_Front]  # one for each run

    def pairs(self) -> list[_Pair]:
        """The earlier objective of each pair is on the y axis, so the fitness always is."""
        return [_Pair(x, y) for y, x in combinations(self.objectives, 2)]


def front_plots(panel: Panel) -> list[Plot]:
    """A plot for each pair of objectives and each level that has several, with all its runs."""
    levels = []
    for index, (level, runs) in enumerate(panel.runs_by_level.items()):
        results = [result for result in runs.group.results if len(result.objectives) > 1]
        if fronts := _readable_fronts(results):
            title = ", ".join(part for part in (panel.title, panel.label(level)) if part)
            size_label = size_name(results[0].problem)
            levels.append(
                _LevelFronts(title, colour(index), results[0].objectives, size_label, fronts)
            )

    plots = []
    for pair in dict.fromkeys(pair for each in levels for pair in each.pairs()):
        having_pair = [each for each in levels if pair in each.pairs()]
        all_fronts = [front for each in having_pair for front in each.fronts]
        for each in having_pair:
            draw = partial(_draw_fronts, each, pair, all_fronts)
            plots.append(Plot(each.title, draw, scale_group=(panel.title, pair)))
    return plots


def _readable_fronts(results: list[Result]) -> list[_Front]:
    """A damaged front is left out of the figure; the tables do not depend on it."""
    fronts = []
    for result in results:
        try:
            front = read_front_values(result.folder, result.objectives)
        except InputError:
            continue
        if len(front[SIZE]) > 0:
            fronts.append(front)
    return fronts


def _is_crowded_near_zero(values: Array) -> bool:
    """A logarithmic axis distorts a front's shape, so it is used only where it is needed."""
    shown = values[~np.isnan(values)]
    return len(shown) > 0 and bool(np.median(shown) < _CROWDED_BELOW * shown.max())


def _draw_fronts(level: _LevelFronts, pair: _Pair, all_fronts: list[_Front], axes: Any) -> None:
    """`all_fronts` are those of every plot that shares its scales with this one."""
    # With two objectives, the steps are the edge of what a front dominates. With more they aren't.
    steps = "-" if len(level.objectives) == 2 else "none"
    opacity = max(0.3, len(level.fronts) ** -0.3)
    for front in level.fronts:
        order = np.argsort(pair.x.standardized(front[pair.x]))
        xs = front[pair.x][order]
        ys = front[pair.y][order]
        (line,) = axes.step(xs, ys, where="post", color=level.colour, alpha=opacity)
        line.set(linestyle=steps, linewidth=0.7, marker="o", markersize=3, markeredgewidth=0)

    for axis_name, objective in zip("xy", pair, strict=True):
        values = np.concatenate([front[objective] for front in all_fronts])
        if _is_crowded_near_zero(values):
            scale_score_axis(axes, axis_name, values, objective.maximize)
        else:
            scale_linearly(axes, axis_name, values)
        label = f"size ({level.size_label})" if objective == SIZE else shortened(objective.name)
        if objective.maximize:
            label += " (higher is better)"
        axes.set(**{f"{axis_name}label": label})
    axes.grid()
