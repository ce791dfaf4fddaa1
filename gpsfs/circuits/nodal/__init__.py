"""Nodal analysis of any netlist, at a block of complex frequencies side by side.

`parts.py` has circuits as arrays. `equations.py` sets up one circuit's equations, `ordering.py`
plans their elimination, and `elimination.py` carries it out. `slopes.py` goes back through that for
all derivatives at once, and `roots.py` finds poles and zeros from those. `response.py` offers it
all to Python.
"""
