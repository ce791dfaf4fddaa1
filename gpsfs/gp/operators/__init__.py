"""Genetic operators. A new one is an `Operator` subclass with an entry in `table.py`."""
