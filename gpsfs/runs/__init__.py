"""One run, from its parameters to its answer. Each folder imports only from those above it here.

- `configuration/` checks the parameters, and makes a `RunConfig` of them.
- `storage/` knows the files of a run folder, and what may replace them.
- `execution/` starts, resumes and stops runs.
- `reading/` exports, applies and scores what a run has found.
"""
