"""Selection methods, which choose parents and migrants. `base.py` says how to add one.

`table.py` lists them by name, and each other file holds one family of methods.
"""
