"""The files of a run folder: their formats, and what may replace them. Start with `folder.py`.

The formats are in `stats_csv.py`, `front_csv.py`, `result.py`, `lilgp_files.py` and
`checkpoint.py`.

Whether a run may go on in a folder is decided before anything is written:

- `refusals.py` refuses what would replace results or other people's files.
- `same_run.py` refuses changed settings, and `input_changes.py` finds edited and moved inputs.
- `recovery.py` finds the checkpoint to go on from.
- `locking.py` keeps a second process out.

Then all writing goes through these:

- `protection.py` replaces only what gpsfs wrote itself.
- `log.py` appends to the logs, from the `log_position.py` that a checkpoint records.
- `checkpoint_rotation.py` writes checkpoints and removes the old ones.
- `files.py` makes each write safe against a kill or a power cut.
"""
