"""Tuning by least squares, on a problem's residuals.

`tuner.py` chooses who is fitted, and `fitter.py` takes a batch of fits from start to end, with the
steps of `marquardt.py` and `rounding.py`, which `methods.py` puts together. A final stage may take
those of `minimax/` instead. What a problem offers for this is in `gp/fitting.py`.
"""
