"""Each goal of a design, plotted close enough to judge: which panels it takes, and their layout."""

import math
import textwrap
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gpsfs.circuits.design import report
from gpsfs.circuits.design.analysis import DesignAnalysis, Finding
from gpsfs.circuits.exports.band_plots import Overview, plot_close_up
from gpsfs.circuits.exports.goal_curves import STEP_MEASURES, step_seconds
from gpsfs.circuits.exports.plots import DESIGN_COLOUR, FORBIDDEN, label_axis, plot_roots
from gpsfs.circuits.exports.spice import Sweep
from gpsfs.circuits.exports.step_plots import plot_step, plot_step_close_up
from gpsfs.circuits.goals.goal import Aim, Goal, Measure
from gpsfs.circuits.goals.targets import show_eigenvalue
from gpsfs.circuits.netlist.components import Law

MOST_PANELS = 15
_POINTS_IN_A_BAND = 10  # at least, in a simulator's sweep
_MOST_POINTS_PER_DECADE = 2000
_PANEL_INCHES = (5.5, 3.4)
_TITLE_WIDTH = 64  # in characters
_ACTIVE_LAWS = (Law.OPAMP, Law.AMPLIFIER, Law.TRANSCONDUCTOR)


class _Panel(NamedTuple):
    title: str
    draw: Callable[[Any], None]  # on Matplotlib's axes
    need: float = math.inf  # of too many panels, those with the least are left out


def plot_goals(analysis: DesignAnalysis, figure: Any) -> None:
    """Draw the design against its goals on a Matplotlib figure, and set the figure's size."""
    # Plots are of exact parts, and finding the yield would only take time.
    exact = replace(analysis.requirements, part_tolerance=0.0)
    analysis = DesignAnalysis(exact, analysis.meters, analysis.parts)
    panels = list(_panels(analysis))
    kept = sorted(panels, key=lambda panel: -panel.need)[:MOST_PANELS]
    notes = report.shortfall(analysis)
    if any(goal.aim == Aim.WITHIN for goal in exact.goals):
        notes.insert(0, "Shaded areas are forbidden.")
    if len(kept) < len(panels):
        notes.append(f"{len(panels) - len(kept)} more panels are left out.")

    columns = min(3, math.ceil(math.sqrt(len(kept))))
    rows = math.ceil(len(kept) / columns)
    width, height = _PANEL_INCHES
    figure.set_size_inches(columns * width, rows * height + 0.3)
    figure.suptitle(textwrap.shorten(" ".join(notes), columns * _TITLE_WIDTH), fontsize="medium")
    grid = figure.add_gridspec(rows, columns)
    spare = rows * columns - len(kept)  # the first panel takes these places too
    for index, panel in enumerate(panel for panel in panels if panel in kept):
        axes = figure.add_subplot(grid[index + spare] if index else grid[0, : spare + 1])
        lines = [textwrap.shorten(line, _TITLE_WIDTH) for line in panel.title.splitlines()]
        axes.set_title("\n".join(lines), fontsize="medium", parse_math=False)
        panel.draw(axes)


def spice_sweep(analysis: DesignAnalysis) -> Sweep:
    """The frequencies, and the time, that show all goals."""
    goals = analysis.requirements.goals
    lowest, highest = analysis.requirements.shown_span()
    stepped = {goal.signal for goal in goals if goal.measure in STEP_MEASURES}
    seconds = max((step_seconds(analysis, signal) for signal in stepped), default=None)
    sweep = Sweep(float(lowest) / math.tau, float(highest) / math.tau, seconds)

    decades = [math.log10(goal.end / goal.start) for goal in goals if 0 < goal.start < goal.end]
    needed = math.ceil(_POINTS_IN_A_BAND / min(decades, default=math.inf))
    points = min(max(needed, sweep.points_per_decade), _MOST_POINTS_PER_DECADE)
    return sweep._replace(points_per_decade=points)


def _panels(analysis: DesignAnalysis) -> Iterator[_Panel]:
    """For each group of like goals an overview, and then its close-ups."""
    groups: dict[Hashable, list[Finding]] = {}
    for finding in analysis.findings:
        groups.setdefault(_likeness(finding.goal), []).append(finding)
    rows = report.goal_tables(analysis)[0].rows
    titles = dict(zip(analysis.requirements.goals, map(_title, rows), strict=True))

    for findings in groups.values():
        first = findings[0].goal
        close = [each for each in findings if math.isfinite(each.highest)]
        close_up: Callable[[DesignAnalysis, Finding, Any], None]
        if first.targets:
            noun = "pole" if first.measure == Measure.POLES else "zero"
            roots, _ = analysis.outcomes(first)
            targets = np.array(first.targets, complex)
            yield _Panel(
                first.subject, partial(plot_roots, roots=roots, targets=targets, noun=noun)
            )
            close_up = _plot_misses
        elif first.measure in STEP_MEASURES:
            title = f"step response of {first.signal.text}"
            yield _Panel(title, partial(plot_step, analysis, findings))
            close_up = plot_step_close_up
        else:
            overview = Overview(analysis, [each.goal for each in findings])
            signals = ", ".join(dict.fromkeys(each.goal.signal.text for each in findings))
            name = "gain" if first.measure == Measure.RMS else first.scale.name
            yield _Panel(f"{name} of {signals}", overview.draw)
            close = [each for each in close if not overview.shows_well(each)]
            close_up = plot_close_up
        for each in close:
            need = -np.nan_to_num(each.margin) / each.goal.violation_unit
            yield _Panel(titles[each.goal], partial(close_up, analysis, each), need)

    has_poles = any(goal.measure == Measure.POLES for goal in analysis.requirements.goals)
    if not has_poles and np.isin(analysis.parts["law"], _ACTIVE_LAWS).any():
        draw = partial(plot_roots, roots=analysis.poles, targets=np.empty(0), noun="pole")
        yield _Panel("poles", draw)


def _likeness(goal: Goal) -> Hashable:
    """What goals have in common if they share an overview."""
    if goal.targets:
        return goal.number
    if goal.measure in STEP_MEASURES:
        return goal.signal
    measure = Measure.GAIN if goal.measure == Measure.RMS else goal.measure
    return measure, goal.scale._replace(name=""), goal.signal.unit


def _title(row: Any) -> str:
    """A goal as the summary's table gives it."""
    subject, wanted, result, margin, verdict = row
    if not verdict:
        return f"{subject}\n{wanted}: {result}"
    return f"{subject}\n{verdict}, margin {margin}; wanted {wanted}"


def _plot_misses(analysis: DesignAnalysis, finding: Finding, axes: Any) -> None:
    """A tolerance is too small to see in the complex plane, so each target's miss gets a bar."""
    goal = finding.goal
    _, outcomes = analysis.outcomes(goal)
    pairs = zip(goal.targets, outcomes, strict=True)
    shown = [(target, outcome.miss) for target, outcome in pairs if target.imag >= 0]
    names = [show_eigenvalue(target) for target, _ in shown]
    axes.barh(
        range(len(shown)),
        [100 * miss for _, miss in shown],
        0.5,
        color=DESIGN_COLOUR,
        tick_label=names,
    )
    end = 120 * max(goal.tolerance, finding.highest)
    axes.axvspan(100 * goal.tolerance, end, **FORBIDDEN)
    axes.set(xlim=(0, end), ylim=(len(shown), -1), ylabel="target (rad/s)")
    label_axis(axes.xaxis, "miss", "%")
