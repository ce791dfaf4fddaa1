"""Holding circuits against goals, in compiled code. Nothing here knows of GP.

`limits.py` turns goals into one-sided *limits*, each with some *rows*. A row is a violation: how
far a result lies beyond its limit, in the goal's own unit. It is negative where there is margin.
`checker.py` fills all rows and their slopes, with `band_rows.py` and `sweep.py` for goals in
frequency, `step_rows.py` for those in time, and `root_rows.py` for poles and zeros.
"""
