"""Time the fit of a given circuit beside impedance.py's `global_opt`."""

import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from benchmarks.impedance_cases import FAMILIES, HERTZ, Spectrum, random_spectrum
from benchmarks.impedance_peer import fit_globally
from benchmarks.spectra import IMPEDANCE, error_of, fitted
from benchmarks.timing import ROOT, assignments, report, time_process, time_run

GOAL = 20  # times as fast
TIMED_FAMILIES = ["Randles", "two arcs", "battery", "four arcs"]
SEEDS = range(101, 104)


def _as_functions(spectrum: Spectrum) -> tuple[float, float, float, float]:
    """The seconds of gpsfs and of its peer, and then their misfits."""
    ours = fitted(spectrum, {"app.circuit": spectrum.circuit})
    started = time.perf_counter()
    parameters = fit_globally(spectrum.circuit, HERTZ, spectrum.noisy)
    seconds = time.perf_counter() - started
    theirs = {"circuit": spectrum.circuit, "parameters": parameters}
    errors = [error_of(answer, spectrum.noisy) for answer in (ours, theirs)]
    return ours["seconds"], seconds, *errors


def _as_processes(spectrum: Spectrum) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "spectrum.csv")
        table = np.column_stack([HERTZ, spectrum.noisy.real, spectrum.noisy.imag])
        np.savetxt(file, table, delimiter=",", header="frequency,real,imaginary")
        keys = {"app.data": file, "app.circuit": spectrum.circuit}
        ours = time_run(IMPEDANCE, *assignments(keys))
        command = [sys.executable, "-m", "benchmarks.impedance_peer", file, spectrum.circuit]
        return ours.seconds, time_process(command, folder=ROOT / "scripts").seconds


def given_circuits() -> Iterator[bool]:
    """Medians over some spectra of each family, as calls from Python, and one as a command."""
    fitted(random_spectrum(FAMILIES["Randles"], 0), {"app.circuit": FAMILIES["Randles"]})
    for family in TIMED_FAMILIES:
        spectra = [random_spectrum(FAMILIES[family], seed) for seed in SEEDS]
        rows = [_as_functions(spectrum) for spectrum in spectra]
        ours, theirs, our_error, their_error = map(statistics.median, zip(*rows, strict=True))
        measured = f"{ours:.3f} s; impedance.py {theirs:.1f} s; {theirs / ours:.0f}x"
        yield report(f"{family}, from Python", measured, f"{GOAL}x", theirs / ours >= GOAL)

        is_as_near = all(row[2] <= row[3] for row in rows)
        measured = f"{our_error:.3%}; impedance.py {their_error:.3%}"
        yield report(f"{family}, misfit", measured, "no greater", is_as_near)

        ours, theirs = _as_processes(spectra[0])
        measured = f"{ours:.2f} s; impedance.py {theirs:.1f} s; {theirs / ours:.0f}x"
        yield report(f"{family}, whole process", measured, f"{GOAL}x", theirs / ours >= GOAL)
