"""Summaries of groups of runs, and tests between them. docs/studies.md has a worked example.

summary.py       one group's quartiles, share of solved runs and cost
effort.py        Koza's computational effort
comparison.py    which levels are compared, how their runs are ranked, and the effect size
significance.py  the p of one test, and its correction for several
history.py       a run's statistics by generation, and their quartiles over many runs
quartiles.py     quartiles of values that may be infinite
"""
