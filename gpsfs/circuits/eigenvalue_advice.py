"""Why an eigenvalue design is not solved, and what to run next."""

import hashlib
import json
import math
from typing import Any

from gpsfs.circuits.bondgraph.graph import KINDS
from gpsfs.circuits.bondgraph.network import Kind
from gpsfs.circuits.misses import MOST_FOR_ROUNDING, Outcome, resolution
from gpsfs.circuits.settings import ADDABLE, CircuitSettings
from gpsfs.circuits.targets import parse_targets, show_eigenvalue
from gpsfs.presentation.markup import command_line

TUNED_FILE = "params/eig10-tuned.yaml"
_TARGETS_IN_FILE = parse_targets("-0.1+-5j, -1+-2j, -2+-1j, -3+-0.7j, -4+-0.4j")


def show_miss(miss: float) -> str:
    return f"{100 * miss:.3g}%" if 1e-4 <= miss < 10 else f"{miss:.3g}"


def shortfall(found: list[Outcome], order: int, tolerance: float) -> str:
    """One sentence on what the design lacks."""
    if order != len(found):
        return f"The design's order is {order}, and the targets need {len(found)}."
    missed = [outcome.miss for outcome in found if not outcome.is_met]
    if not missed:
        return "The design meets every target."
    amount = f"by up to {show_miss(max(missed))}"
    if math.isinf(max(missed)):
        amount = "since only an exact 0 meets a target of 0"
    return (
        f"The design misses {len(missed)} of {len(found)} targets, {amount}; "
        f"the tolerance is {show_miss(tolerance)}."
    )


def obstacle(settings: CircuitSettings, targets: tuple[complex, ...]) -> str | None:
    """What rules out a solution, however long the search."""
    kinds = {KINDS[symbol.lower()] for symbol in settings.elements}
    kinds |= {node.kind for node in settings.starting_graph().nodes}
    storage = kinds & {Kind.C, Kind.I}
    if not storage:
        return "Only circuits with C or I have eigenvalues; add them to app.elements."
    if len(storage) == 1 and Kind.GY not in kinds and any(target.imag for target in targets):
        return "Complex eigenvalues need both C and I, or a GY; add what lacks to app.elements."
    return None


def beyond_floats(targets: tuple[complex, ...], found: list[Outcome]) -> list[str]:
    for target, outcome in zip(targets, found, strict=True):
        decay = abs(target.real) or abs(target)
        if not outcome.is_met and resolution(target, targets) > MOST_FOR_ROUNDING * decay:
            return [
                f"Rounding alone can miss {show_eigenvalue(target)} by more than "
                f"{MOST_FOR_ROUNDING:.0%}. Write 0 for a negligible real part, and set repeated "
                "targets a little apart."
            ]
    return []


def tuned_command(settings: CircuitSettings, targets: tuple[complex, ...]) -> str:
    """Runs the tuned search on the same problem.

    Other settings get a folder that is named for them, so it can hold no other run.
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
    if isinstance(value, list):
        return ",".join(value)
    if not isinstance(value, dict):
        return str(value)
    if len(value) == len(ADDABLE) and len(set(value.values())) == 1:  # the same for each kind
        return str(next(iter(value.values())))
    return json.dumps(value)
