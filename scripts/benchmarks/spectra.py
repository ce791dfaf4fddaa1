"""Equivalent circuits: how often the search is right, and how often the intervals are."""

import json
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from typing import Any

import numpy as np
from benchmarks.impedance_cases import (
    FAMILIES,
    HERTZ,
    NOISE,
    Spectrum,
    impedance_of,
    random_spectrum,
    relative_error,
)
from benchmarks.timing import CORES, PARAMS, report

import gpsfs

IMPEDANCE = PARAMS / "impedance.yaml"
SEEDS = range(101, 106)  # the settings were chosen on seeds below 25
SEEDS_OF_INTERVALS = range(101, 201)


def fitted(spectrum: Spectrum, keys: dict[str, Any]) -> dict[str, Any]:
    """The content of circuit.json, with the run's seconds added."""
    data = {"app.data": (HERTZ, spectrum.noisy)}
    started = time.perf_counter()
    result = gpsfs.run_in_memory(IMPEDANCE, data, keys, workers=1)
    return json.loads(result.files["circuit.json"]) | {"seconds": time.perf_counter() - started}


def error_of(answer: dict[str, Any], wanted: np.ndarray) -> float:
    """As impedance.py computes the answer."""
    return relative_error(impedance_of(answer["circuit"], answer["parameters"]), wanted)


def _search(family: str, seed: int) -> tuple[bool, float]:
    spectrum = random_spectrum(FAMILIES[family], seed)
    answer = fitted(spectrum, {"max_seconds": 10})
    is_small = len(answer["parameters"]) <= len(spectrum.parameters)
    return is_small and error_of(answer, spectrum.clean) <= 0.6 * NOISE, answer["seconds"]


def families() -> Iterator[bool]:
    """An answer is right if it is no larger than the true circuit, and within 0.3% of it."""
    fitted(random_spectrum(FAMILIES["Randles"], 0), {"max_generations": 1})  # compiles
    jobs = list(product(FAMILIES, SEEDS))
    with ProcessPoolExecutor(len(CORES)) as pool:
        outcomes = np.array(list(pool.map(_search, *zip(*jobs, strict=True))))
    for family, own in zip(FAMILIES, outcomes.reshape(len(FAMILIES), -1, 2), strict=True):
        right, seconds = own.T
        print(f"{family:<20} {right.sum():.0f} of {len(SEEDS)}, in {seconds.mean():.1f} s")
    right, seconds = outcomes.T
    measured = f"{right.sum():.0f} of {len(jobs)}; longest {seconds.max():.1f} s"
    yield report("right circuits", measured, "90%", right.mean() >= 0.9)


def _holds(family: str, seed: int) -> list[float]:
    """For each parameter, 1 if its interval holds the true value, and NaN if it has none."""
    spectrum = random_spectrum(FAMILIES[family], seed)
    answer = fitted(spectrum, {"app.circuit": spectrum.circuit})
    intervals = np.array([value["interval"] for value in answer["values"].values()], float)
    low, high = intervals.T
    holds = (low <= spectrum.parameters) & (spectrum.parameters <= high)
    return np.where(np.isnan(low), np.nan, holds).tolist()


def intervals() -> Iterator[bool]:
    """The share of 95% intervals that hold the true value, with the true circuit given."""
    everything = []
    with ProcessPoolExecutor(len(CORES)) as pool:
        for family in FAMILIES:
            count = len(SEEDS_OF_INTERVALS)
            holds = np.ravel(list(pool.map(_holds, [family] * count, SEEDS_OF_INTERVALS)))
            print(f"{family:<20} {np.nanmean(holds):.1%}; none for {np.isnan(holds).mean():.1%}")
            everything += holds.tolist()
    share = np.nanmean(everything)
    measured = f"{share:.1%} of {np.isfinite(everything).sum():,}"
    yield report("intervals that hold the true value", measured, "90-98%", 0.9 <= share <= 0.98)
