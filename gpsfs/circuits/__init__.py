"""Circuit design: a tree grows a circuit, which is analysed and held against a goal.

Start with `eigenvalue.py` or `filter.py`, the two problems. They put these folders to work:

    bondgraph/   what a circuit is, and how users write one
    growth/      how a tree grows a circuit from the embryo
    analysis/    what a circuit does: its eigenvalues, its response, and their derivatives
    specification/
                 what is wanted, from the keys that users write to goals
    goals/       how far that is from what is wanted
    fitting/     the residuals by which a circuit's values are fitted to a goal
    exports/     a circuit as text, as a netlist and as pictures

`problem.py` and `growth/settings.py` have what the two problems share. `eigenvalue_advice.py`
explains an unsolved run, and `part_tolerance.py` tries a design with inexact parts.
"""
