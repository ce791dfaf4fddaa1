"""Hold the Foster terms that gpsfs fits to data sheets' Zth curves against the makers' own.

GPSFS_TRANSISTORS names a folder of JSON files of Paderborn University's transistordatabase.
"""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from benchmarks.timing import PARAMS, report

import gpsfs


class Curve(NamedTuple):
    """The points that were read from a data sheet, and the terms that it prints."""

    name: str
    times: np.ndarray
    zth: np.ndarray
    resistances: list[float]
    taus: list[float]

    def misfit(self, resistances: list[float], taus: list[float]) -> float:
        """The root mean square of some terms' relative error, on all points."""
        fitted = -np.expm1(-self.times[:, np.newaxis] / taus) @ resistances
        return float(np.sqrt(np.mean((fitted / self.zth - 1) ** 2)))


def _curves(folder: Path) -> Iterator[Curve]:
    for file in sorted(folder.glob("*.json")):
        device = json.loads(file.read_text())
        for part in ("switch", "diode"):
            foster = device[part]["thermal_foster"]
            if foster["graph_t_rthjc"] and foster["r_th_vector"] and foster["tau_vector"]:
                times, zth = np.array(foster["graph_t_rthjc"])
                terms = (foster["r_th_vector"], foster["tau_vector"])
                yield Curve(f"{file.stem} {part}", times[times > 0], zth[times > 0], *terms)


def _fit(curve: Curve, keys: dict[str, Any]) -> tuple[int, float]:
    """The number of terms, and their misfit."""
    data = {"app.data": (curve.times, curve.zth)}
    result = gpsfs.run_in_memory(PARAMS / "zth.yaml", data, keys, workers=1)
    values = json.loads(result.files["circuit.json"])["values"]
    resistances = [each["value"] for name, each in values.items() if name.startswith("R")]
    taus = [each["value"] for name, each in values.items() if name.startswith("tau")]
    return len(taus), curve.misfit(resistances, taus)


def makers_terms() -> Iterator[bool]:
    """Each curve by default, and then with at most as many terms as its maker gives."""
    if "GPSFS_TRANSISTORS" not in os.environ:
        sys.exit(__doc__)
    wins: dict[str, list[bool]] = {"by default": [], "with app.max_terms": []}
    for curve in _curves(Path(os.environ["GPSFS_TRANSISTORS"])):
        their_terms = len(curve.taus)
        their_misfit = curve.misfit(curve.resistances, curve.taus)
        line = f"{curve.name:<40} maker {their_terms}: {their_misfit:7.2%}"
        for name, keys in zip(wins, [{}, {"app.max_terms": their_terms}], strict=True):
            terms, misfit = _fit(curve, keys)
            wins[name].append(terms <= their_terms and misfit <= their_misfit)
            line += f"   {name} {terms}: {misfit:6.2%}"
        print(line)
    for name, own in wins.items():
        measured = f"{sum(own)} of {len(own)}"
        yield report(f"as near with no more terms, {name}", measured, "3", sum(own) >= 3)
