"""A circuit in the forms that people read and other tools open.

    parts.py        the list of parts
    spice.py        a SPICE file, with `spice_deck.py`, `spice_parts.py` and `spice_signals.py`
    drawing/        the schematic of any netlist
    goal_plots.py   each goal's plot, with `band_plots.py`, `step_plots.py` and `goal_curves.py`
    plots.py        poles or zeros against their targets

These are for bond graphs alone:

    outline.py      indented text, for a run's summary
    diagram.py      the bond graph as a diagram
    schematic.py    its circuit diagram, as a ladder

A problem's `exports` gives the formats their names.
"""
