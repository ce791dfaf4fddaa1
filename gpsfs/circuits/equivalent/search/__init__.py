"""How GP searches for a circuit. A tree joins elements, whose values are its constants:

(series (R 2.3) (parallel (R 4.1) (CPE -9.7 0.85)))

space.py         all of these together. Start here
vocabulary.py    the primitives, for any circuit or for a given one
ranges.py        the values that an element may take, from the data
edits.py         the changes that breed new circuits, with `starts.py` for their values
fitting.py       the residuals and the misfit
conventions.py   how far a circuit is from the forms that the field writes
"""
