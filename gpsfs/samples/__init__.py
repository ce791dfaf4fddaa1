"""lil-gp's five sample problems, all from Koza's books. They also show how to write a problem.

With `@problem`, in plain Python that gpsfs compiles, from the simplest on:

    twobox.py       arithmetic on a table of cases, with an ADF
    multiplexer.py  logic on 64 cases at once
    lawnmower.py    an agent with a state, with constants that are vectors

As subclasses of `Problem`:

    ant/            an interpreter of its own, as a compiled kernel
    regression.py   Koza's quartic, which builds on `formulas/`
"""
