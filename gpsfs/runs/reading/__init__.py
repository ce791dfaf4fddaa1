"""Using what a run has found.

- `saved_run.py` exports a run's answer, and gives the model that predicts with it.
- `scoring.py` scores one individual or design that the user gives.
"""
