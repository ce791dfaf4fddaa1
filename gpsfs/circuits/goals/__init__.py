"""How far a circuit is from what is wanted. Nothing here knows of genetic programming.

`goal.py` says what a goal is, and `mask.py` has a filter's bands as users write them. The rest is
for given eigenvalues, poles or zeros:

    targets.py            the targets as users write them
    misses.py             when an eigenvalue meets a target, and the relative error
    eigenvalue_error.py   a graph's score, by that error or by the paper's
    pairing.py            which eigenvalue belongs to which target
    root_table.py         the targets beside their eigenvalues, for a summary
"""
