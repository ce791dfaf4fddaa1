"""How often each structure has been fitted, so that one is fitted again only on purpose."""

import numpy as np

from gpsfs.jit.policy import Array

# An array of these is kept sorted by label. Checkpoints hold it.
FIT_COUNT = np.dtype(
    [
        ("label", "i8"),
        ("fits", "i4"),
        ("generation", "i4"),  # of the last fit
    ]
)


def fits_of(counts: Array, labels: Array) -> Array:
    """How often each of `labels` has been fitted."""
    if len(counts) == 0:
        return np.zeros(len(labels), np.int32)
    places = np.minimum(counts["label"].searchsorted(labels), len(counts) - 1)
    nearest = counts[places]
    return np.where(nearest["label"] == labels, nearest["fits"], 0)


def with_one_more_fit(counts: Array, labels: Array, generation: int, most: int) -> Array:
    """The counts with one more fit for each distinct label, in a table of at most `most` rows."""
    labels = np.unique(labels)
    rows = np.empty(len(labels), FIT_COUNT)
    rows["label"] = labels
    rows["fits"] = fits_of(counts, labels) + 1
    rows["generation"] = generation

    places = counts["label"].searchsorted(labels)
    is_new = rows["fits"] == 1
    updated = counts.copy()
    updated[places[~is_new]] = rows[~is_new]
    updated = np.insert(updated, places[is_new], rows[is_new])
    if len(updated) <= most:
        return updated
    # A tenth more than needed is forgotten, so that this does not happen in every generation.
    return _most_recent(updated, most - most // 10)


def _most_recent(counts: Array, number: int) -> Array:
    """The `number` rows that were fitted last, still sorted by label."""
    newest_first = np.argsort(-counts["generation"], kind="stable")
    return np.asarray(counts[np.sort(newest_first[:number])])
