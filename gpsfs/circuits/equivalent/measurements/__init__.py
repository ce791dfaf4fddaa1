"""From what a user has measured to the points that circuits are fitted to.

sources.py           `app.data`: a file, a folder or arrays. Start here
instruments.py       the files of instruments, through impedance.py and scikit-rf
table.py             columns that are known by their names, with `column_names.py`, `units.py`
spectrum_table.py    a spectrum in a table; `interpretation.py` settles its signs and units
step_table.py        a step response in a table
measurement.py       what all those give, its checks, and its sweeps
points.py            the weights, and the points that a search sees of many
kramers_kronig.py    the smooth curve that any linear, steady system could have given
screening.py         the corrupt points
"""
