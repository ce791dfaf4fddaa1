"""Tuning by CMA-ES, in which each promising structure gets a search of its own.

`tuner.py` is the stage. It asks `effort.py` which structures are searched, and `searches.py` starts
and runs their searches. Those take their first steps from `probing.py`, score their samples through
`trials.py`, and end by the rule in `racing.py`. CMA-ES itself is in `strategy.py` and `rates.py`.
"""
