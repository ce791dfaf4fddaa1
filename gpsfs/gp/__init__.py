"""Genetic programming on typed trees, which are held in flat arrays.

Start with `language.py`, which says what a tree is made of, and `population.py`, which says how
trees are stored. `problem.py` is the contract between a problem and the engine.

    reading trees    node_facts.py (each node's subtree, depth and role), structure_hashes.py,
                     sexpr.py and parsing.py (trees as text)
    making trees     growth.py (one random tree), initial.py (the first generation, from
                     random_individuals.py and given_individuals.py), limits.py, smallest.py
    breeding         selection/ (who becomes a parent), operators/ (how a child is made),
                     phases.py (the keys that name them), schedule.py (which fills which slot)
    for problems     score_cache.py, fitting.py, constant_bounds.py, model.py
    for kernels      randomness.py, padding.py

A *slot* is an individual's position in the population. The subpopulations are equally large and
follow one another, so subpopulation s has the slots from s * pop_size up to (s + 1) * pop_size.
"""
