"""The stage that tunes the constants of promising structures.

`settings.py` has the keys, and each of the two methods has a folder: `least_squares/` needs a
problem's residuals, and `cma/` only its fitness.
"""
