"""Circuit design: a tree grows a circuit, which is analysed and held against goals.

Start with `design/`, the problem `circuit`, or its short forms `eigenvalue.py` and `filter.py`.

    netlist/         any circuit as named parts, and how users write one
    wiring/          how a tree adds parts to a netlist
    nodal/           what such a circuit does: its response, poles and zeros, with derivatives
    bondgraph/       a circuit without loops, as a tree, and how users write one
    growth/          how a tree grows a bond graph from the embryo
    analysis/        a bond graph's eigenvalues, by its continued fraction
    specification/   what is wanted, from the keys that users write to goals
    goals/           what a goal is, and when an eigenvalue meets its target
    checking/         how far a circuit is from each goal
    fitting/         the residuals by which a circuit's values are fitted
    equivalent/      the circuit that explains a measured impedance or step response
    exports/         a circuit as text, as a SPICE file and as pictures

`problem.py` has what the problems on bond graphs share. `eigenvalue_advice.py` explains an unsolved
run, and `part_tolerance.py` tries a design with inexact parts.
"""
