"""The tables that end a run."""

import math
import textwrap
from collections.abc import Iterable, Sequence

from gpsfs.circuits.equivalent.answer.answer import Answer
from gpsfs.circuits.equivalent.answer.choice import Candidate
from gpsfs.circuits.equivalent.answer.doubts import doubts_of, percent, some_of
from gpsfs.circuits.equivalent.answer.form import in_usual_form
from gpsfs.circuits.equivalent.answer.uncertainty import Estimate, Status
from gpsfs.circuits.equivalent.model.circuit import elements_of
from gpsfs.circuits.equivalent.model.elements import FOSTER_TERM
from gpsfs.circuits.equivalent.model.notation import show_circuit
from gpsfs.circuits.netlist.quantities import show_quantity
from gpsfs.gp.problem import Table

_WIDTH = 96
_MOST_PARAMETERS_BY_FILE = 8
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
        checks = [f"The misfit is {percent(fit.misfit)} on {len(fit.residuals):,} points."]
        if fit.consistency and fit.consistency.passes:
            checks.append("The spectrum passes the Kramers-Kronig test.")
        return [
            circuit,
            _values_table(answer.estimates[0]),
            _text("Checks", checks + doubts_of(fit)),
        ]

    tables = [circuit, _by_file_table(answer)]
    doubts = by_remark((fit.name, doubt) for fit in answer.fits for doubt in doubts_of(fit))
    return [*tables, _text("Checks", doubts)] if doubts else tables


def by_remark(named_remarks: Iterable[tuple[str, str]]) -> list[str]:
    """Each remark once, after the names of the files that have it."""
    names_by_remark: dict[str, list[str]] = {}
    for name, remark in named_remarks:
        names_by_remark.setdefault(remark, []).append(name)
    return [f"{some_of(names)}: {remark}" for remark, names in names_by_remark.items()]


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
        rows.append([size, percent(candidate.misfit), text])
    title = (
        "The front, with * at the simplest that the data supports; export --size N picks another"
    )
    return Table(title, ["parameters", "misfit", "circuit"], rows)


def _values_table(estimates: Sequence[Estimate]) -> Table:
    rows = []
    for each in estimates:
        error = interval = ""
        if each.status != Status.FIXED and not math.isnan(each.error):
            error = percent(each.error / each.value) if each.unit else f"{each.error:.2g}"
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
        rows.append([fit.name, percent(fit.misfit), *values])
    names = [each.name for each in answer.estimates[0][:_MOST_PARAMETERS_BY_FILE]]
    title = "Values by file, with ? where the data can't fix one; values.csv has all, and errors"
    return Table(title, ["file", "misfit", *names], rows)


def _text(title: str, sentences: Sequence[str]) -> Table:
    lines = [
        line
        for sentence in sentences
        for line in textwrap.wrap(sentence, _WIDTH, subsequent_indent="  ")
    ]
    return Table(title, [title], [[line] for line in lines])
