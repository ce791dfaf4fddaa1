"""The residuals by which a circuit's values are fitted to a goal, with their exact derivatives.

    base.py                   what all goals share; start here
    mask_residuals.py         for a filter's mask
    eigenvalue_fitting.py     for eigenvalues, in stages that use the next two
    polynomial_residuals.py   the characteristic polynomial against that of the targets
    miss_residuals.py         the targets' own misses

The least-squares method itself belongs to the engine, and `gpsfs/gp/fitting.py` has the contract.
"""
