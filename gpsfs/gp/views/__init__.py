"""Individuals and trees as users' own methods see them, and as results show them.

- `group.py` has individuals as named columns.
- `tree.py` has a tree that can be walked, and made into new trees.
- `nodes.py` has the bytes behind such a tree, and `growing.py` its random subtrees.
"""
