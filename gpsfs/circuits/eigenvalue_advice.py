"""Why a circuit does not have the target eigenvalues, and what to run next.

A *miss* is an eigenvalue's distance from its target, relative to the target; see `goals/misses.py`.
A design's *order* is how many eigenvalues it has.
"""

import hashlib
import json
import math
from typing import Any

from gpsfs.circuits.bondgraph.network import Kind
from gpsfs.circuits.goals.misses import MOST_FOR_ROUNDING, TargetOutcome, resolution
from gpsfs.circuits.goals.targets import parse_targets, show_eigenvalue, show_miss
from gpsfs.circuits.growth.settings import ADDABLE, CircuitSettings
from gpsfs.presentation.shell import command_line

TUNED_FILE = "params/eig10-tuned.yaml"
# An installed gpsfs may not have that file at hand. A test checks that these are its targets.
_TARGETS_IN_FILE = parse_targets("-0.1+-5j, -1+-2j, -2+-1j, -3+-0.7j, -4+-0.4j")


def shortfall(outcomes: list[TargetOutcome], order: int, tolerance: float) -> str:
    """One sentence on what a design lacks, from its order and from how each target fares."""
    if order != len(outcomes):
        return f"The design's order is {order}, and the targets need {len(outcomes)}."
    misses = [outcome.miss for outcome in outcomes if not outcome.is_met]
    if not misses:
        return "The design meets every target."

    if math.isinf(max(misses)):
        amount = "since only an exact 0 meets a target of 0"
    else:
        amount = f"by up to {show_miss(max(misses))}"
    return (
        f"The design misses {len(misses)} of {len(outcomes)} targets, {amount}; "
        f"the tolerance is {show_miss(tolerance)}."
    )


def obstacle(settings: CircuitSettings, targets: tuple[complex, ...]) -> str | None:
    """A sentence on what rules out a solution however long the search, or None."""
    kinds = set(settings.added_kinds())
    kinds.update(node.kind for node in settings.embryo_or_default().nodes)
    storage = kinds & {Kind.C, Kind.I}
    if not storage:
        return "Only circuits with C or I have eigenvalues; add them to app.elements."

    can_oscillate = len(storage) == 2 or Kind.GY in kinds
    must_oscillate = any(target.imag != 0 for target in targets)
    if must_oscillate and not can_oscillate:
        return "Complex eigenvalues need both C and I, or a GY; add what lacks to app.elements."
    return None


def rounding_advice(targets: tuple[complex, ...], outcomes: list[TargetOutcome]) -> list[str]:
    """A line on the first missed target that floats can't resolve, if there is one."""
    for target, outcome in zip(targets, outcomes, strict=True):
        real_size = abs(target.real) if target.real != 0 else abs(target)
        if not outcome.is_met and resolution(target, targets) > MOST_FOR_ROUNDING * real_size:
            return [
                f"Rounding alone can miss {show_eigenvalue(target)} by more than "
                f"{MOST_FOR_ROUNDING:.0%}. Write 0 for a negligible real part, and set repeated "
                "targets a little apart."
            ]
    return []


def tuned_command(settings: CircuitSettings, targets: tuple[complex, ...]) -> str:
    """The shell command that runs the tuned search on the same problem.

    Settings other than the file's get a folder that is named for them, so it holds no other run.
    """
    values = settings.model_dump(mode="json", exclude_defaults=True, exclude_none=True)
    if targets == _TARGETS_IN_FILE:
        del values["targets"]
    words = ["gpsfs", "run", TUNED_FILE]
    for name, value in values.items():
        words += ["-p", f"app.{name}={_as_text(value)}"]

    if values:
        digest = hashlib.sha256(" ".join(words).encode()).hexdigest()
        words += ["--out", f"runs/tuned-{digest[:8]}", "--continue"]
    return command_line(*words)


def _as_text(value: Any) -> str:
    """A key's value as it is written after `-p`."""
    if isinstance(value, list):
        return ",".join(value)
    if not isinstance(value, dict):
        return str(value)

    # A key that goes by the kind of part, such as `app.series`, can then be written just once.
    is_same_for_each_kind = len(value) == len(ADDABLE) and len(set(value.values())) == 1
    if is_same_for_each_kind:
        return str(next(iter(value.values())))
    return json.dumps(value)
