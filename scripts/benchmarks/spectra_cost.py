"""Time the search for an equivalent circuit on ever more points, and on ever more files."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from benchmarks.impedance_cases import FAMILIES, HERTZ, NOISE, impedance_of, random_spectrum
from benchmarks.spectra import IMPEDANCE
from benchmarks.timing import TimedRun, fill_compile_cache, report, time_run

SIZES = [(1, 71), (1, 1000), (1, 10_000), (1, 100_000), (30, 71), (300, 71)]  # files and points


def _time_search(files: int, points: int) -> TimedRun:
    true = random_spectrum(FAMILIES["battery"], 101)
    hertz = np.geomspace(HERTZ[0], HERTZ[-1], points)
    clean = impedance_of(true.circuit, true.parameters, hertz)
    rng = np.random.default_rng(101)
    with tempfile.TemporaryDirectory() as folder:
        for number in range(files):
            noise = NOISE / np.sqrt(2) * rng.normal(size=(points, 2)) @ [1, 1j]
            values = clean * (1 + number / files) * (1 + noise)
            table = np.column_stack([hertz, values.real, values.imag])
            header = "f (Hz),Z' (Ohm),Z'' (Ohm)"
            np.savetxt(Path(folder, f"{number}.csv"), table, delimiter=",", header=header)
        return time_run(IMPEDANCE, "-p", f"app.data={folder}")


def sizes() -> Iterator[bool]:
    """Whole processes on one core. Ten times the data may take twelve times as long."""
    fill_compile_cache(IMPEDANCE)
    seconds = {}
    for files, points in SIZES:
        run = _time_search(files, points)
        seconds[files, points] = run.seconds
        print(f"{files} files of {points:,} points: {run.seconds:.1f} s, {run.megabytes:.0f} MB")
    for name, smaller, larger in [("points", *SIZES[2:4]), ("files", *SIZES[4:6])]:
        ratio = seconds[larger] / seconds[smaller]
        yield report(f"ten times the {name}", f"{ratio:.1f}x", "12x", ratio <= 12)
