"""Koza's artificial ant, which has to eat the food along a trail within so many actions.

This is the example of a `Problem` with an interpreter of its own. Start with `problem.py`.

    problem.py  the keys, the primitives, the evaluator, and the drawing of a path
    trail.py    reads a trail file
    program.py  finds a tree's next action
    walk.py     walks the ant through its world
"""
