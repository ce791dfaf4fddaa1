"""`report.html`, `results.csv`, and the figures and tables as files of their own.

writing.py     puts the report together, and writes it; start here
files.py       the files' names, and the check that they are not the user's
finding.py     what the runs show, in sentences
page.py        fills in the template, page.html
paper.py       the one figure and the one table for a paper
best_runs.py   the answer of each group's best run

results.py     the rows of results.csv
tables.py      the summary and the comparisons
layout.py      a table as text for people, as CSV and as LaTeX
digits.py      how far numbers are rounded

figures.py     which figures a report has
curves.py      plots of medians and quartiles over time
boxes.py       box plots with every run
front.py       plots of runs' fronts
grid.py        how plots, their titles and their legends are set in a figure
score_axis.py  the scale of an axis of errors or other scores
"""
