"""The compiled code that scores formulas. It computes on lanes of rows (see `jit/lanes.py`).

Each file builds on those above it:

    cases.py             rows of a table, laid out for compiled code
    interpreter.py       a tree's value in each row
    loss.py              what an error costs, and the line that scales a tree's values best
    fitness.py           the scores of a population
    constant_folding.py  a tree with as few constants as it needs
    fitting.py           those constants as a least-squares problem, for tuning
"""
