"""What the user sees of a search.

`opening.py` chooses how progress is shown: by `lines.py` or by `bars.py`. `summary.py` words the
results.
"""
