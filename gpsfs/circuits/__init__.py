"""Circuits: bond graphs, their analysis, their growth from trees, goals and exports."""
