"""`report.html`, `results.csv`, and the figures and tables as files of their own.

writing.py     puts the report together, and writes it; start here
files.py       the files' names, and the check that they are not the user's
tables.py      the rows of the results, the summary and the comparisons
layout.py      a table as text for people, as CSV and as LaTeX
digits.py      how far numbers are rounded
figures.py     the curves of medians and quartiles
error_axis.py  the scale of an axis of errors
best_runs.py   the answer of each group's best run
front.py       the plot of such a run's front
page.py        fills in the template, page.html
"""
