"""How far a circuit is from what is wanted. Nothing here knows of genetic programming.

Given eigenvalues:

    targets.py            the targets as users write them
    misses.py             when an eigenvalue meets a target, and the relative error
    eigenvalue_error.py   a graph's score, by that error or by the paper's
    pairing.py            which eigenvalue belongs to which target

A filter's mask:

    mask.py               its bands as users write them
    mask_sweep.py         the worst violation of a band, at any frequency
"""
