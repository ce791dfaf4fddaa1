"""The residuals by which a circuit's values are fitted to a goal, with their exact derivatives.

    goal_fitting.py           for any list of goals
    eigenvalue_fitting.py     for a bond graph's eigenvalues, in stages that use the next three
    base.py                   the unknowns of a bond graph, and the working memory
    polynomial_residuals.py   the characteristic polynomial against that of the targets
    miss_residuals.py         the targets' own misses

The least-squares method itself belongs to the engine, and `gpsfs/gp/fitting.py` has the contract.
"""
