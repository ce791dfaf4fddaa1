"""What a bond graph does. Nothing here knows of genetic programming, or of goals.

    fraction.py      a graph reduced to a continued fraction, on which all else works; start here
    term_values.py   the values of the fraction's terms at complex frequencies
    eigenvalues.py   the eigenvalues, found with the help of the next two
    aberth.py        the iteration that finds all roots of a function at once
    polynomial.py    the characteristic polynomial, which gives that iteration its start
    sensitivity.py   derivatives by the values of the parts
    state_space.py   the matrices A, B, C and D

Roots and frequencies are worked on in blocks of `WIDTH` side by side; see `gpsfs/jit/lanes.py`.
"""
