"""Write the simulated tables in params/data. The seeds are fixed, so they are the same each time.

pendulum.csv has timings of pendulums, with 0.1% noise. The period is 2 pi sqrt(length / gravity),
times a factor that grows with the amplitude. Exactly,

    period = 4 sqrt(length / gravity) K(sin(amplitude / 2) ** 2)

where K is the complete elliptic integral of the first kind. The mass has no effect.

simulated-cell.csv is the spectrum of a circuit like a battery's, with 0.3% noise and one corrupt
point. simulated-ageing/ has that cell three times, with a growing resistance of charge transfer.
simulated-zth.csv is the step response of four Foster terms, with 0.5% noise.
"""

from pathlib import Path

import numpy as np
from scipy.special import ellipk

FOLDER = Path(__file__).resolve().parents[1] / "params" / "data"
ROWS = 200
RELATIVE_NOISE = 0.001
INPUT_RANGES = {"length": (0.2, 2), "gravity": (1.6, 25), "amplitude": (0.05, 1), "mass": (0.1, 5)}


def exact_period(length, gravity, amplitude):
    """The period of a pendulum without friction. The amplitude is in radians."""
    return 4 * np.sqrt(length / gravity) * ellipk(np.sin(amplitude / 2) ** 2)


def write_pendulum():
    rng = np.random.default_rng(seed=0)
    columns = {}
    for name, (low, high) in INPUT_RANGES.items():
        columns[name] = rng.uniform(low, high, size=ROWS).round(decimals=3)

    period = exact_period(columns["length"], columns["gravity"], columns["amplitude"])
    columns["period"] = period * rng.normal(loc=1, scale=RELATIVE_NOISE, size=ROWS)

    rows = np.column_stack(list(columns.values()))
    save("pendulum.csv", rows, ",".join(columns))


def write_spectrum(name, transfer_resistance, seed, corrupt_point=None):
    """L0-R0-p(R1,CPE1)-p(R2,CPE2)-W1, in ohms."""
    hertz = np.geomspace(2e4, 2e-2, 61)
    s = 2j * np.pi * hertz
    film = 1 / (1 / 0.012 + 0.08 * s**0.85)
    transfer = 1 / (1 / transfer_resistance + 2.5 * s**0.9)
    diffusion = 0.004 * (1 - 1j) / np.sqrt(s.imag)
    impedance = 1.5e-7 * s + 0.02 + film + transfer + diffusion

    noise = np.random.default_rng(seed).normal(scale=0.003 / np.sqrt(2), size=(2, len(hertz)))
    impedance *= 1 + noise[0] + 1j * noise[1]
    if corrupt_point is not None:
        impedance[corrupt_point] *= 1.06 - 0.05j
    rows = np.column_stack([hertz, impedance.real, impedance.imag])
    header = "# Simulated, and not measured\nfrequency (Hz),real (Ohm),imaginary (Ohm)"
    save(name, rows, header)


def write_zth():
    times = np.geomspace(1e-5, 10, 61)
    terms = [(0.02, 1e-4), (0.08, 2e-3), (0.25, 4e-2), (0.15, 0.6)]
    zth = sum(resistance * -np.expm1(-times / tau) for resistance, tau in terms)
    zth *= np.random.default_rng(seed=0).normal(loc=1, scale=0.005, size=len(times))
    header = "# Simulated, and not measured\ntime (s),Zth (K/W)"
    save("simulated-zth.csv", np.column_stack([times, zth]), header)


def save(name, rows, header):
    path = FOLDER / name
    path.parent.mkdir(exist_ok=True)
    np.savetxt(path, rows, fmt="%.5g", delimiter=",", header=header, comments="")


def main():
    write_pendulum()
    write_spectrum("simulated-cell.csv", 0.03, seed=0, corrupt_point=26)  # at 50 Hz
    for cycles, resistance in [(0, 0.02), (200, 0.03), (400, 0.05)]:
        write_spectrum(f"simulated-ageing/cycle-{cycles}.csv", resistance, seed=cycles + 1)
    write_zth()


if __name__ == "__main__":
    main()
