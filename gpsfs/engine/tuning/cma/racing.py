"""When a search ends: once it is too slow to catch up with the leader, or to gain much.

Its iterations are taken in *laps*, each of which has a least error among its samples. The search
goes on for as long as that error has changed so much in the last lap that a few more such laps
would close the gap to the leading error, and would also lower its own by a fair share.
"""

from typing import Any

import numpy as np

from gpsfs.jit.policy import inlined

# What the rule knows of one search.
RACE = np.dtype(
    [
        ("lap_length", "i8"),  # in iterations
        ("lap_error", "f8"),  # the least in this lap so far
        ("last_lap_error", "f8"),
        ("is_over", "?"),
    ]
)

_LAPS_AHEAD = 6
_FAIR_SHARE = 0.1
# Less is asked of the leader at first, since its error may be that of the run's answer. It is asked
# for more with each lap, lest it creep along a valley for ever while no other structure is tried.
_LEADERS_SHARE_PER_LAP = 0.005


def new_race(unknowns: int, samples: int) -> tuple[int, float, float, bool]:
    """The `RACE` of a search that begins. CMA-ES needs samples in proportion to its unknowns."""
    lap_length = 8 + 30 * unknowns // samples
    return lap_length, np.inf, np.inf, False


@inlined
def note_iteration(race: Any, iterations: int, least_error: float, leading_error: float) -> None:
    """Take in the least error of an iteration, and at the end of a lap decide on `is_over`."""
    race.lap_error = min(race.lap_error, least_error)
    if iterations % race.lap_length != 0:
        return

    # A rise counts too, since a search that is still moving about may yet come down.
    reach = _LAPS_AHEAD * abs(race.last_lap_error - race.lap_error)
    gap = race.lap_error - leading_error
    laps = iterations // race.lap_length
    share = _FAIR_SHARE if gap > 0 else _LEADERS_SHARE_PER_LAP * laps
    goes_on = reach > max(gap, share * abs(race.lap_error))  # which is false if all were invalid
    race.is_over = not goes_on

    race.last_lap_error = race.lap_error
    race.lap_error = np.inf
