"""Which structures have been fitted, so that one is fitted again only on purpose."""

import numpy as np

from gpsfs.jit.policy import Array

# Sorted by label.
FITTED = np.dtype([("label", "i8"), ("fits", "i4"), ("generation", "i4")])


def fits_of(memory: Array, labels: Array) -> Array:
    if not len(memory):
        return np.zeros(len(labels), np.int32)
    found = memory[np.minimum(memory["label"].searchsorted(labels), len(memory) - 1)]
    return np.where(found["label"] == labels, found["fits"], 0)


def remember(memory: Array, labels: Array, generation: int, most: int) -> Array:
    """Count one more fit for each label. Beyond `most`, those fitted longest ago are forgotten."""
    labels = np.unique(labels)
    added = np.empty(len(labels), FITTED)
    added["label"], added["fits"], added["generation"] = (
        labels,
        fits_of(memory, labels) + 1,
        generation,
    )
    places, is_new = np.ascontiguousarray(memory["label"]).searchsorted(labels), added["fits"] == 1
    records = memory.view("V16").copy()  # NumPy moves plain bytes much faster than fields
    records[places[~is_new]] = added[~is_new].view("V16")
    memory = np.insert(records, places[is_new], added[is_new].view("V16")).view(FITTED)
    if len(memory) > most:
        newest = np.argsort(-memory["generation"], kind="stable")[: most - most // 10]
        memory = memory[np.sort(newest)]
    return memory
