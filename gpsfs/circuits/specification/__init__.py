"""From what users write under `app.goals` to the `Goal` objects by which designs are judged.

Start with `settings.py`, which has the keys, and `resolution.py`, which calls the others.

    amounts.py            numbers with their units, such as `0.36ms` and `1 rad/s`
    measures.py           what `measure` can name, and the unit and the keys of each
    settings.py           the keys of one goal
    combinations.py       refuses keys that make no sense together
    expressions.py        arithmetic as a tree, for signals and transfer functions
    probes.py             a signal, such as `V(low) - V(high)`
    transfer_function.py  a target in s, with its gain, phase and delay
    curve_file.py         a target from a CSV file
    wanted_values.py      a limit, a target or a tolerance, in the unit of its measure
    sampling.py           the knots that follow a smooth target closely enough
    limits.py             a goal's band, and its limits as knots
    description.py        a goal in a few words, and the terms in which its results are shown
    contradictions.py     goals that no circuit, or no passive one, can meet
    resolution.py         settings and a netlist into goals
"""
