"""Tuning by least squares: `tuner.py` chooses who is fitted, and `fit_counts.py` remembers that.

The fits themselves are in `gpsfs/least_squares/`.
"""
