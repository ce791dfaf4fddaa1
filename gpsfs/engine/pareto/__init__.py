"""Several objectives at once. Here all are standardized, so that lower is better.

One individual *dominates* another if it is no worse in any objective, and better in some.

- `objectives.py` has the keys, and each individual's values of the objectives that they name.
- `sorting.py` ranks individuals as NSGA-II does.
- `front.py` keeps those of the whole run that no other dominates.
- `hypervolume.py` measures such a front.
"""
