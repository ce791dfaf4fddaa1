"""Which structures get a search. The table of those that have had one spreads the effort.

Without the table, the best individual would be searched again and again. With it, an individual
waits behind all others if an earlier search *covers* it:

- its label is in the table; or
- its error is just above one in the table. It is then most likely that structure with a part that
  does nothing, whose search would end where the other's did.

Nothing covers an individual that is better than all in the table.
"""

import numpy as np

from gpsfs.jit.policy import Array

# The table has a row for each search, the oldest first. Checkpoints hold it.
SEARCHED = np.dtype([("label", "i8"), ("error", "f8")])

_JUST_ABOVE = 1.05  # times an error in the table
_AS_GOOD = 0.999  # an error must be below this times another, to be better than it


def is_covered(table: Array, labels: Array, errors: Array) -> Array:
    """For individuals with these labels and errors, whether a search in the table covers each."""
    if len(table) == 0:
        return np.zeros(len(labels), bool)
    known = np.sort(table["error"])
    # So many known errors are at least as good as each individual's.
    as_good_count = (known * _AS_GOOD).searchsorted(errors, side="right")
    is_better_than_all = as_good_count == 0
    nearest_known = known[np.maximum(as_good_count - 1, 0)]
    is_alike = errors / _JUST_ABOVE <= nearest_known
    return np.asarray((np.isin(labels, table["label"]) | is_alike) & ~is_better_than_all)


def first_of_each_label(slots: Array, labels: Array) -> Array:
    """The slots without those whose label, by `labels[slot]`, has come before."""
    _, first_places = np.unique(labels[slots], return_index=True)
    return np.asarray(slots[np.sort(first_places)])


def newest(table: Array, most: int) -> Array:
    """The last `most` rows of a table, which may be none."""
    return table[max(len(table) - most, 0) :]
