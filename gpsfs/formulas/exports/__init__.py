"""A formula in other notations.

    formats.py   the formats of `gpsfs export`, by name
    notation.py  infix text, for people
    python.py    a Python module that gives the same values as the search did
    algebra.py   SymPy and LaTeX, simplified for reading
    diagram.py   the formula drawn as a tree

Each writer builds its text with `Formula.fold`.
"""
