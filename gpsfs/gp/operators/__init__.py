"""Genetic operators, which make children from parents. `base.py` says how to add one.

the operators    crossover.py, reproduction.py, and the mutations: mutation.py (of a subtree),
                 point_mutation.py, hoist.py and insertion.py. table.py lists them by name
their parts      points.py (choosing a node), parents.py (reading a parent), children.py
                 (writing a child), mutation_loop.py (what all mutations do alike)
their data       context.py (what a kernel is given), parent_cache.py, lineage.py (where each
                 child came from)
"""
