"""A circuit in the forms that people read and other tools open. Each starts from a `BondGraph`.

    outline.py     indented text, for a run's summary
    parts.py       the list of parts, and values with their units
    spice.py       a SPICE netlist
    diagram.py     the bond graph as a diagram
    schematic.py   the circuit diagram
    drawing/       the schematic of any `Netlist`
    plots.py       the eigenvalues against their targets, and the response against its mask

`CircuitProblem.exports` gives the formats their names.
"""
