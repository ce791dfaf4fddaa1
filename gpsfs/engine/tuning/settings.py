"""The keys under `tune`."""

from gpsfs.config.settings import Settings, key
from gpsfs.config.values import Count, Flag, Positive, Real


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
    parsimony: Real = key(
        0.05,
        "For selection, each part (or node) makes the error larger by this fraction.",
        ge=0,
        le=10,
    )
    shrink_evaluations: Count = key(
        0, "After the first solution, look for smaller ones for so many evaluations."
    )
