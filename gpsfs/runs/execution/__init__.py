"""Starting, resuming and stopping runs, one at a time or in batches. Start with `session.py`.

- `session.py` is the search itself. It shows each generation to the `observers.py`, until
  `stopping.py` ends it; `conclusion.py` then describes the answer.
- `in_memory.py` runs a session without a folder. `in_folder.py` adds the `recorder.py`.
- `resuming.py` decides from which checkpoint, and in which folder, a run goes on.
- `batch.py` plans a run job for each seed of a batch, and `pool.py` does such jobs side by side.
- `control.py` passes signals to a run, and its progress to the user.
- `failures.py` turns an exception into a message and an exit status.
"""
