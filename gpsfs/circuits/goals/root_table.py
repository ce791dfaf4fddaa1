"""Targets beside the poles or zeros that were found for them, as the rows of a table."""

from collections.abc import Sequence

from gpsfs.circuits.goals.misses import TargetOutcome
from gpsfs.circuits.goals.pairing import FREE
from gpsfs.circuits.goals.targets import show_eigenvalue, show_miss
from gpsfs.jit.policy import Array


def root_rows(
    targets: Sequence[complex], roots: Array, outcomes: Sequence[TargetOutcome]
) -> list[list[str]]:
    """A row for each target with its root, its miss and a verdict; then one for each extra root."""
    rows = []
    for target, outcome in zip(targets, outcomes, strict=True):
        verdict = "met" if outcome.is_met else "not met"
        if outcome.partner == FREE:
            rows.append([show_eigenvalue(target), "none", "", verdict])
        else:
            partner = show_eigenvalue(roots[outcome.partner])
            rows.append([show_eigenvalue(target), partner, show_miss(outcome.miss), verdict])

    paired = {outcome.partner for outcome in outcomes}
    for index, root in enumerate(roots):
        if index not in paired:
            rows.append(["none", show_eigenvalue(root), "", "extra"])
    return rows
