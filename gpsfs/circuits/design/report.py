"""A design's analysis as tables for the summary, as details for its files, and as advice."""

import math
from typing import Any

from gpsfs.circuits.design.analysis import DesignAnalysis, Finding
from gpsfs.circuits.goals.goal import Aim, Goal, Measure
from gpsfs.circuits.goals.root_table import root_rows
from gpsfs.circuits.netlist.quantities import show_quantity
from gpsfs.gp.problem import Table

_MARGIN_UNITS = {
    Measure.GAIN: "dB",
    Measure.RMS: "dB",
    Measure.PHASE: "°",
    Measure.DELAY: "s",
    Measure.RISE: "s",
    Measure.SETTLING: "s",
    Measure.OVERSHOOT: "%",
    Measure.POLES: "%",
    Measure.ZEROS: "%",
}


def goal_tables(analysis: DesignAnalysis) -> list[Table]:
    """A row for each goal, and a table for each that lists poles or zeros."""
    tolerance = analysis.requirements.part_tolerance
    rows = [
        [each.goal.subject, each.goal.wanted, _result(each), _margin(each), _verdict(each)]
        for each in analysis.findings
    ]
    tables = [Table("Goals", ["goal", "wanted", "result", "margin", ""], rows)]
    if tolerance > 0 and _has_limits(analysis):
        overall, by_goal = analysis.yields
        for row, finding, share in zip(rows, analysis.findings, by_goal, strict=True):
            row.insert(-1, _percent(share) if finding.goal.aim == Aim.WITHIN else "")
        title = (
            f"Goals; with parts of {_percent(tolerance)}, the yield is {_percent(overall)} "
            f"({_percent(analysis.requirements.min_yield)} wanted)"
        )
        tables = [Table(title, ["goal", "wanted", "result", "margin", "yield", ""], rows)]

    for goal in analysis.requirements.goals:
        if goal.targets:
            noun = "pole" if goal.measure == Measure.POLES else "zero"
            root_table = root_rows(goal.targets, *analysis.outcomes(goal))
            title = f"{goal.subject[0].upper()}{goal.subject[1:]} (rad/s)"
            tables.append(Table(title, ["target", noun, "miss", ""], root_table))
    return tables


def goal_details(analysis: DesignAnalysis) -> dict[str, Any]:
    """The same for `design.json`, with numbers in the units that the tables show."""
    goals = []
    for finding in analysis.findings:
        goal = finding.goal
        lowest, highest = _own_range(finding)
        margin, margin_unit = _own_margin(finding)
        goals.append(
            {"goal": goal.subject, "wanted": goal.wanted}
            | {"lowest": _known(lowest), "highest": _known(highest), "unit": goal.scale.unit}
            | {"margin": _known(margin), "margin_unit": margin_unit, "met": finding.is_met}
        )
    details: dict[str, Any] = {"goals": goals}
    if analysis.requirements.part_tolerance > 0 and _has_limits(analysis):
        details["yield"], _ = analysis.yields
    return details | {"poles": [[pole.real, pole.imag] for pole in analysis.poles.tolist()]}


def shortfall(analysis: DesignAnalysis) -> list[str]:
    """A line on what a design lacks, or none if it meets all that is asked."""
    findings = analysis.findings
    if all(math.isnan(finding.highest) for finding in findings):
        is_unstable = any(pole.real >= 0 for pole in analysis.poles.tolist())
        if is_unstable:
            return ["The design is not stable."]
        return ["The design's response does not settle, or an op-amp in it would swing too far."]
    missed = [str(finding.goal.number) for finding in findings if not finding.is_met]
    if missed:
        noun = "goal" if len(missed) == 1 else "goals"
        return [f"The design misses {noun} {', '.join(missed)}."]
    wanted = analysis.requirements
    if wanted.part_tolerance > 0 and _has_limits(analysis):
        if wanted.aim is not None and analysis.yields[0] >= wanted.min_yield:
            return []  # a run with an aim gets advice even when all is well
        return [
            "The design meets its goals with exact parts, but its yield is not surely high enough.",
            "A smaller app.part_tolerance, or a lower app.min_yield, is easier to meet.",
        ]
    return []


def _has_limits(analysis: DesignAnalysis) -> bool:
    return any(goal.aim == Aim.WITHIN for goal in analysis.requirements.goals)


def _known(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _percent(share: float) -> str:
    return f"{100 * share:.4g}%"


def _own_range(finding: Finding) -> tuple[float, float]:
    lowest, highest = sorted(map(finding.goal.scale.own, (finding.lowest, finding.highest)))
    return lowest, highest


def _own_margin(finding: Finding) -> tuple[float, str]:
    unit = _MARGIN_UNITS.get(finding.goal.measure, finding.goal.scale.unit)
    return (100 * finding.margin if unit == "%" else finding.margin), unit


def _result(finding: Finding) -> str:
    goal = finding.goal
    if math.isnan(finding.highest):
        return "none"
    if goal.targets:
        return (
            f"off by {_percent(finding.highest)}" if math.isfinite(finding.highest) else "too few"
        )
    lowest, highest = _own_range(finding)
    if goal.aim != Aim.WITHIN:
        worst = finding.highest if goal.aim == Aim.LOWEST else finding.lowest
        return _shown(goal.scale.own(worst), goal)
    if _shown(lowest, goal) == _shown(highest, goal):
        return _shown(lowest, goal)
    return f"{_shown(lowest, goal)} to {_shown(highest, goal)}"


def _shown(value: float, goal: Goal) -> str:
    return _with_unit(value, goal.scale.unit)


def _with_unit(value: float, unit: str) -> str:
    if unit in ("%", "°"):
        return f"{value:.4g}{unit}"
    if unit == "dB":
        return f"{value + 0.0:.3f} dB"
    return show_quantity(value, unit)


def _margin(finding: Finding) -> str:
    margin, unit = _own_margin(finding)
    if not math.isfinite(margin):
        return ""
    return f"{margin:.3g} dB" if unit == "dB" else _with_unit(float(f"{margin:.3g}"), unit)


def _verdict(finding: Finding) -> str:
    if finding.goal.aim != Aim.WITHIN:
        return ""
    return "met" if finding.is_met else "not met"
