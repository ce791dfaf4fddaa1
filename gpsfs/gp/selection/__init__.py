"""Selection methods. A new one is a `Selection` subclass with an entry in `table.py`."""
