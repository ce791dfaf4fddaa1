"""Summaries of groups of runs, and tests between them. docs/statistics.md has a worked example.

analysis.py      all the comparisons of one report; start here
panels.py        which groups are compared with each other
scores.py        the numbers that runs record, by name, and which way is better
samples.py       the values of one score in a level's runs, at one moment
comparison.py    how runs are ranked, and the effect size
significance.py  the p of one test, and its correction for several
summary.py       one group's quartiles, share of solved runs and cost
effort.py        Koza's computational effort
history.py       a run's statistics by generation, and their quartiles over many runs
quartiles.py     quartiles of values that may be infinite
"""
