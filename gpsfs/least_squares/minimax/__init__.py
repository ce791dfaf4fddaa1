"""A final stage that lowers the greatest residual, for a problem that sets `Fitting.minimax`.

`method.py` is what the fitter calls. `cost.py` defines what is lowered, and `sqp.py` lowers it,
with the steps of `subproblem.py` and the curvature of `metric.py`. `grid_moves.py` chooses among
allowed values.
"""
