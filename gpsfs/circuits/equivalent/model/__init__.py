"""Circuits of elements in series and in parallel. Nothing here knows of measurements or of GP.

`elements.py` has the table of elements, `circuit.py` puts them together, `notation.py` reads and
writes that as text, and `response.py` computes the impedance and its derivatives.
"""
