"""Equivalent circuits: a measurement goes in, and the simplest circuit that explains it comes out.

Start with `problem.py`, which has what the problems `impedance.py` and `zth.py` share.

    model/          the elements, circuits of them, their notation and their impedance
    measurements/   from files and arrays to weighted points, without the corrupt ones
    search/         the trees that stand for circuits, their edits, and their residuals
    answer/         the choice from the front, the final fits, and all that is shown of them
"""
