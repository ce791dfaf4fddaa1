"""Time the fit of a given circuit beside impedance.py's `global_opt`."""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from benchmarks.impedance_cases import FAMILIES, HERTZ, Spectrum, random_spectrum
from benchmarks.spectra import IMPEDANCE, error_of, fitted
from benchmarks.timing import ROOT, TimedRun, Timing, assignments, report, time_process, time_run

GOAL = 20  # times as fast
TIMED_FAMILIES = ["Randles", "two arcs", "battery"]
SEED = 101


def _as_processes(spectrum: Spectrum) -> tuple[TimedRun, Timing]:
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "spectrum.csv")
        table = np.column_stack([HERTZ, spectrum.noisy.real, spectrum.noisy.imag])
        np.savetxt(file, table, delimiter=",", header="frequency,real,imaginary")
        keys = {"app.data": file, "app.circuit": spectrum.circuit}
        command = [sys.executable, "-m", "benchmarks.impedance_peer", file, spectrum.circuit]
        ours = time_run(IMPEDANCE, *assignments(keys))
        return ours, time_process(command, folder=ROOT / "scripts")


def _speed(name: str, ours: float, theirs: float) -> bool:
    measured = f"{ours:.2f} s; impedance.py {theirs:.0f} s; {theirs / ours:.0f}x"
    return report(name, measured, f"{GOAL}x", theirs / ours >= GOAL)


def given_circuits() -> Iterator[bool]:
    """One spectrum of each family, as a call from Python and as a command."""
    fitted(random_spectrum(FAMILIES["Randles"], 0), {"app.circuit": FAMILIES["Randles"]})
    for family in TIMED_FAMILIES:
        spectrum = random_spectrum(FAMILIES[family], SEED)
        ours = fitted(spectrum, {"app.circuit": spectrum.circuit})
        our_process, their_process = _as_processes(spectrum)
        theirs = json.loads(their_process.output)
        yield _speed(f"{family}, from Python", ours["seconds"], theirs["seconds"])
        yield _speed(f"{family}, whole process", our_process.seconds, their_process.seconds)

        misfit = error_of(ours, spectrum.noisy)
        measured = f"{misfit:.3%}; impedance.py {theirs['misfit']:.3%}"
        yield report(f"{family}, misfit", measured, "no greater", misfit <= theirs["misfit"])
