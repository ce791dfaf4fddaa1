"""The steps of the loop. `choice.py` lists them, and picks each one's method from the settings."""
