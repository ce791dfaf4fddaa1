"""The tables that end a run."""

import textwrap
from collections.abc import Sequence

import numpy as np

from gpsfs.circuits.equivalent.answer.answer import Answer, Fit
from gpsfs.circuits.equivalent.answer.choice import Candidate
from gpsfs.circuits.equivalent.answer.form import in_usual_form
from gpsfs.circuits.equivalent.answer.uncertainty import Estimate, Status
from gpsfs.circuits.equivalent.model.circuit import elements_of
from gpsfs.circuits.equivalent.model.elements import FOSTER_TERM
from gpsfs.circuits.equivalent.model.notation import show_circuit
from gpsfs.circuits.netlist.quantities import show_quantity
from gpsfs.gp.problem import Table

_WIDTH = 96
_MOST_NAMED_POINTS = 12
_MOST_PARAMETERS_BY_FILE = 8
_SYSTEMATIC_SHARE = 0.5  # if fewer of the residuals are independent, the user is told
_POOR_MISFIT = 0.05
_EXACT_MISFIT = 1e-6
_NOTES = {
    Status.FITTED: "",
    Status.FIXED: "fixed",
    Status.AT_BOUND: "at a bound",
    Status.UNDETERMINED: "the data can't fix this value",
}


def answer_tables(answer: Answer) -> list[Table]:
    """The circuit, its values, and what has been checked."""
    title = answer.form[0].upper() + answer.form[1:]
    circuit = Table(title, [answer.form], [[show_circuit(answer.circuit)]])
    if len(answer.fits) == 1:
        (fit,) = answer.fits
        checks = [f"The misfit is {_percent(fit.misfit)} on {len(fit.residuals):,} points."]
        if fit.consistency and fit.consistency.passes:
            checks.append("The spectrum passes the Kramers-Kronig test.")
        return [circuit, _values_table(answer.estimates[0]), _text("Checks", checks + _doubts(fit))]

    tables = [circuit, _by_file_table(answer)]
    files_by_doubt: dict[str, list[str]] = {}
    for fit in answer.fits:
        for doubt in _doubts(fit):
            files_by_doubt.setdefault(doubt, []).append(fit.name)
    doubts = [f"{_some(names)}: {doubt}" for doubt, names in files_by_doubt.items()]
    return [*tables, _text("Checks", doubts)] if doubts else tables


def front_table(front: Sequence[Candidate], answer_size: int) -> Table:
    """A row for each size. The answer is marked."""
    rows = []
    for candidate in front:
        elements = elements_of(candidate.circuit)
        if elements[0].kind == FOSTER_TERM:
            text = f"{len(elements)} term" + ("s" if len(elements) > 1 else "")
        else:
            usual, _ = in_usual_form(candidate.circuit, candidate.constants)
            text = show_circuit(usual)
        size = f"{candidate.size} *" if candidate.size == answer_size else str(candidate.size)
        rows.append([size, _percent(candidate.misfit), text])
    title = (
        "The front, with * at the simplest that the data supports; export --size N picks another"
    )
    return Table(title, ["parameters", "misfit", "circuit"], rows)


def _values_table(estimates: Sequence[Estimate]) -> Table:
    rows = []
    for each in estimates:
        error = interval = ""
        if each.status in (Status.FITTED, Status.AT_BOUND):
            error = _percent(each.error / each.value) if each.unit else f"{each.error:.2g}"
            low, high = (show_quantity(end, each.unit) for end in (each.low, each.high))
            interval = f"{low} to {high}"
        value = show_quantity(each.value, each.unit)
        rows.append([each.name, value, error, interval, _NOTES[each.status]])
    return Table("Values", ["parameter", "value", "standard error", "95% interval", ""], rows)


def _by_file_table(answer: Answer) -> Table:
    rows = []
    for fit, estimates in zip(answer.fits, answer.estimates, strict=True):
        values = [
            f"{each.value:.3g}" + ("?" if each.status == Status.UNDETERMINED else "")
            for each in estimates[:_MOST_PARAMETERS_BY_FILE]
        ]
        rows.append([fit.name, _percent(fit.misfit), *values])
    names = [each.name for each in answer.estimates[0][:_MOST_PARAMETERS_BY_FILE]]
    title = "Values by file, with ? where the data can't fix one; values.csv has all, and errors"
    return Table(title, ["file", "misfit", *names], rows)


def _doubts(fit: Fit) -> list[str]:
    """All that the user should know before trusting the values."""
    doubts = [f"{remark[0].upper()}{remark[1:]}." for remark in fit.data.measurement.remarks]
    corrupt = fit.data.corrupt
    if len(corrupt.places) > 0:
        places = [
            f"{corrupt.place_name} {place} ({show_quantity(abscissa, corrupt.abscissa_unit)})"
            for place, abscissa in zip(corrupt.places, corrupt.abscissas, strict=True)
        ]
        doubts.append(f"Left out as corrupt: {_some(places)}.")

    if fit.consistency and not fit.consistency.passes:
        place = show_quantity(fit.consistency.hertz, "Hz")
        doubts.append(
            f"The spectrum fails the Kramers-Kronig test by {_percent(fit.consistency.offset)} "
            f"near {place}. The sample may have drifted, or the amplitude been too large."
        )
    if fit.consistency is None and not fit.data.points.is_step:
        doubts.append("So few points can't show which circuit is right, nor be tested for drift.")
    if fit.spread.independent_share < _SYSTEMATIC_SHARE and fit.misfit > _EXACT_MISFIT:
        doubts.append("The residuals show a pattern, and the errors are widened to allow for it.")
    if fit.spread.has_rival:
        doubts.append("Another set of values fits as well, and the errors are widened to cover it.")
    if fit.misfit > _POOR_MISFIT:
        doubts.append("The fit is poor; look at the plot before you use the values.")
    points = fit.data.points
    if not points.is_step and np.any(points.values.real < -_POOR_MISFIT * points.moduli):
        doubts.append("Some real parts are negative, which no passive circuit can follow.")
    return doubts


def _some(names: Sequence[str]) -> str:
    hidden = len(names) - _MOST_NAMED_POINTS
    return ", ".join(names[:_MOST_NAMED_POINTS]) + (f" and {hidden:,} more" if hidden > 0 else "")


def _text(title: str, sentences: Sequence[str]) -> Table:
    lines = [
        line
        for sentence in sentences
        for line in textwrap.wrap(sentence, _WIDTH, subsequent_indent="  ")
    ]
    return Table(title, [title], [[line] for line in lines])


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"
