"""Users' own methods, which parameter files name just as they do the built-in ones.

1. `declaration.py` has the decorators, such as `@gpsfs.selection`, which make a `Plugin`.
2. `finding.py` gathers those that a run's parameters list under `plugins`.
3. `classes.py` makes of each a subclass of `Method`, whose options are the function's parameters.
4. That class is based on one in `rules.py` or `operator.py`, which calls the function through
   `calling.py` and checks what it returns.

`memory.py` has what they can keep between calls, and `repeatability.py` refuses any other way to.
What the functions are given is in `gp/views/`, and docs/plugins.md shows them in use.
"""
