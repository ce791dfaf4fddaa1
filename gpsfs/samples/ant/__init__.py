"""Koza's artificial ant."""
