"""Structure Fitness Sharing (Hu et al., GECCO 2002). docs/sfs.md states its rules.

`labels.py` says which individuals have one structure, and `table.py` counts them. `sharing.py` cuts
the fitness of crowded structures, and `control.py` aims operations at structure or at parameters.
`true_structures.py` counts the structures behind the labels, for the statistics.
"""
