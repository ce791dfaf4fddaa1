"""A dask.distributed cluster, as one run uses it for its evaluations. Studies share the rest.

evaluator.py     spreading a run's evaluations over the workers; start here
worker.py        what a worker does with them
connection.py    connecting, and checking the workers
address.py       the scheduler's address, which may have to be read from a file
requirements.py  what a worker must have, and how that is checked
children.py      letting a worker have child processes
"""
