"""Numerical fitting of each structure's parameters, inside the generation loop."""
