"""The keys under `tune`."""

from gpsfs.config.settings import Settings, key
from gpsfs.config.values import Count, Flag, OrNone, Positive, Weight


class TuneSettings(Settings):
    enabled: Flag = key(False, "Fit the parameters of promising structures by least squares.")
    structures: Positive = key(100, "The most structures that are fitted in a generation.")
    evaluations: Positive = key(200, "The most evaluations of one fit, before any rounding.")
    refits: Count = key(
        10,
        "How many of the best structures are fitted again in a generation, from scattered values.",
    )
    fits_per_structure: Positive = key(5, "How often one structure is fitted at most.")
    memory: Positive = key(20_000, "How many fitted structures are remembered.", le=10_000_000)
    parsimony: Weight = key(
        0.01, "What a part, or a node, adds to the error in selection, in the problem's own unit."
    )
    size_crowding: Weight = key(
        0.0,
        "What selection adds for each doubling of an individual's rank among those of its size.",
    )
    shrink_parsimony: Weight = key(
        0.7, "After the first solution, that price rises to this in cycles of 16 generations."
    )
    patience: OrNone[Positive] = key(
        None,
        "An unsolved search starts afresh when its error has not fallen by a twentieth in so many "
        "generations, plus a tenth of those so far.",
    )
    shrink_evaluations: Count = key(
        0, "After the first solution, look for smaller ones for so many evaluations."
    )
