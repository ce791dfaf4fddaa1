"""Fitting the constants of many individuals at once, on a problem's residuals.

`fitter.py` takes a batch of fits from start to end, with the steps of `marquardt.py` and
`rounding.py`, which `methods.py` puts together. A final stage may take those of `minimax/` instead.
`data_sets.py` splits a fit whose parts are independent, and `noise.py` measures what a fit leaves.
What a problem offers for all this is in `gp/fitting.py`.
"""
