"""The results of goals, from a signal's exact zeros and poles, by brute force or by SciPy."""

import math

import numpy as np
from scipy import linalg, optimize


def dense_omegas(exact, start, end):
    """A fine grid, and ever finer ones toward each pole and zero."""
    zeros, poles, _ = exact.factored
    offsets = np.sinh(np.linspace(-12, 12, 4001))
    grids = [np.geomspace(start, end, 10_000)]
    for root in np.concatenate([zeros, poles]):
        if root.imag > 1e-9 * abs(root):
            grids.append(root.imag + max(abs(root.real), 1e-12 * root.imag) * offsets)
    return np.unique(np.clip(np.concatenate(grids), start, end))


def swept(exact, measure, omegas):
    """In dB, in degrees or in seconds."""
    values, delays = exact.sweep(omegas)
    if measure == "gain":
        return 20 * np.log10(np.maximum(abs(values), 1e-30))
    return np.degrees(np.angle(values)) if measure == "phase" else delays


def rms_decibels(exact):
    """Over all frequencies, from the Lyapunov equation of a chain of first-order sections."""
    zeros, poles, factor = exact.factored
    dynamics = np.diag(poles)
    inputs = np.zeros(len(poles), complex)
    outputs = np.zeros(len(poles), complex)
    through = factor
    for index, pole in enumerate(poles):
        dynamics[index, :index] = outputs[:index]
        inputs[index] = through
        if index < len(zeros):
            outputs[index] = pole - zeros[index]
        else:
            outputs[:] = 0
            outputs[index] = 1
            through = 0
    gramian = linalg.solve_continuous_lyapunov(dynamics, -np.outer(inputs, inputs.conj()))
    return 10 * math.log10((outputs @ gramian @ outputs.conj()).real / 2)


class Step:
    """A step response as a function of time. It is sampled again, finely, wherever it turns."""

    def __init__(self, share_of_final, times):
        self._share = share_of_final
        rises = np.diff(share_of_final(times))
        turns = np.flatnonzero(rises[:-1] * rises[1:] < 0)
        self._times = np.union1d(times, np.linspace(times[turns], times[turns + 2], 101))
        self._samples = share_of_final(self._times)

    @classmethod
    def of_simple_poles(cls, exact):
        zeros, poles, factor = exact.factored
        final = factor * np.prod(-zeros) / np.prod(-poles)
        residues = [
            factor * np.prod(pole - zeros) / np.prod(pole - np.delete(poles, index)) / pole
            for index, pole in enumerate(poles)
        ]
        spans = [
            np.linspace(0, -30 / pole.real, int(-300 * abs(pole) / pole.real)) for pole in poles
        ]
        return cls(
            lambda time: 1 + (np.exp(np.multiply.outer(time, poles)) @ residues / final).real,
            np.unique(np.concatenate(spans)),
        )

    def overshoot(self):
        return max(self._samples.max() - 1, 0)

    def rise(self):
        start, end = (self._crossing(np.argmax(self._samples >= at) - 1, at) for at in (0.1, 0.9))
        return end - start

    def settling(self, tolerance=0.02):
        last = max(np.flatnonzero(abs(self._samples - 1) > tolerance), default=-1)
        return self._crossing(last, 1 + math.copysign(tolerance, self._samples[last] - 1))

    def _crossing(self, before, level):
        if before < 0:
            return 0.0
        early, late = self._times[before : before + 2]
        return optimize.brentq(lambda time: self._share(time) - level, early, late, xtol=1e-300)
