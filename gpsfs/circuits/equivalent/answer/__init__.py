"""From the front of a search to what a scientist is told.

choice.py        the size that the data supports, from the `residuals.py` of each
final_fits.py    that circuit's values for every measurement, on all points, and any rivals
form.py          its order and its names, as the field writes them
uncertainty.py   standard errors and intervals
consistency.py   the verdict of the Kramers–Kronig test
answer.py        all of that together
networks.py      Foster terms as a Foster or a Cauer network
doubts.py        what the user should know before trusting the values
summary.py       the tables of the summary; `files.py` has the files and the text exports
spice.py, plots.py, schematic.py
"""
