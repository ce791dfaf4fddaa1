"""The search. It names no problem, and touches no file or terminal.

Start with `loop.py`, which is the algorithm. `generation.py` has what it passes on, `stages/` has
its steps, and `evolution.py` sets it up for a problem.
"""
