"""An answer as text: the files of the run folder, and the exports that are no pictures."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from gpsfs.circuits.equivalent.answer.answer import Answer, Fit
from gpsfs.circuits.equivalent.answer.doubts import doubts_of
from gpsfs.circuits.equivalent.answer.spice import subcircuits
from gpsfs.circuits.equivalent.answer.uncertainty import Estimate
from gpsfs.circuits.equivalent.model.notation import show_circuit
from gpsfs.presentation.csv_text import to_csv
from gpsfs.presentation.json_text import to_json


def answer_details(answer: Answer) -> dict[str, Any]:
    """The circuit with the fit of the one measurement or, under "files", with that of each."""
    details: dict[str, Any] = {
        "circuit": show_circuit(answer.circuit),
        "parameter_count": len(answer.values(0)),
    }
    fits = [_fit_details(answer, number) for number in range(len(answer.fits))]
    if len(fits) == 1:
        return details | fits[0]
    return details | {"files": {fit.name: own for fit, own in zip(answer.fits, fits, strict=True)}}


def _fit_details(answer: Answer, number: int) -> dict[str, Any]:
    fit = answer.fits[number]
    estimates = answer.estimates[number]
    return {
        "parameters": answer.values(number),
        "values": {each.name: _estimate_details(each) for each in estimates},
        "misfit": fit.misfit,
        "points": len(fit.residuals),
        "corrupt": fit.data.corrupt.places.tolist(),
        "kramers_kronig": _verdict(fit),
        "doubts": doubts_of(fit),
    }


def _estimate_details(estimate: Estimate) -> dict[str, Any]:
    return {
        "value": estimate.value,
        "unit": estimate.unit,
        "error": _known(estimate.error),
        "interval": [_known(estimate.low), _known(estimate.high)],
        "status": estimate.status.value,
    }


def _known(number: float) -> float | None:
    return None if np.isnan(number) else number


def _verdict(fit: Fit) -> str:
    if fit.consistency is None:
        return "untested"
    return "passes" if fit.consistency.passes else "fails"


def _as_json(answer: Answer) -> str:
    return to_json(answer_details(answer))


def _as_impedance(answer: Answer) -> str:
    """What impedance.py's `CustomCircuit` takes. Of several files, "parameters" is the first's."""
    document: dict[str, Any] = {"circuit": show_circuit(answer.circuit)}
    document["parameters"] = answer.values(0)
    if len(answer.fits) > 1:
        document["files"] = {fit.name: answer.values(at) for at, fit in enumerate(answer.fits)}
    return json.dumps(document) + "\n"


def _values_csv(answer: Answer) -> str:
    """A row for each measurement. The error of a value that the data can't fix is empty."""
    header = ["file", "misfit", "kramers_kronig", "corrupt_points"]
    for each in answer.estimates[0]:
        header += [each.name, f"{each.name}_error"]
    rows: list[list[object]] = [list(header)]
    for fit, estimates in zip(answer.fits, answer.estimates, strict=True):
        row: list[object] = [fit.name, fit.misfit, _verdict(fit), len(fit.data.corrupt.places)]
        for each in estimates:
            row += [each.value, _known(each.error)]
        rows.append(row)
    return to_csv(rows)


def _points_csv(answer: Answer) -> str:
    """Every point as it was read, in the order of its source, beside the fitted one."""
    spectrum_columns = ["frequency", "real", "imaginary", "fitted_real", "fitted_imaginary"]
    columns = ["time", "zth", "fitted_zth"] if answer.is_step else spectrum_columns
    rows: list[list[object]] = [["file", *columns, "corrupt"]]
    for fit in answer.fits:
        measurement = fit.data.measurement
        numbers = [measurement.abscissas]
        for values in (measurement.values, fit.curve(measurement.omegas)):
            numbers += [values.real] if answer.is_step else [values.real, values.imag]
        table = np.column_stack(numbers).tolist()
        for index in np.argsort(measurement.places):
            rows.append([fit.name, *table[index], bool(fit.data.is_corrupt[index])])
    return to_csv(rows)


ANSWER_FILES: dict[str, Callable[[Answer], str]] = {
    "circuit.json": _as_json,
    "values.csv": _values_csv,
}
TEXT_EXPORTS: dict[str, Callable[[Answer], str]] = {
    "impedance": _as_impedance,
    "json": _as_json,
    "values": _values_csv,
    "points": _points_csv,
    "spice": subcircuits,
}
