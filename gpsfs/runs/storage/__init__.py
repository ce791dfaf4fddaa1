"""The files of a run folder: their formats, and what may replace them."""
