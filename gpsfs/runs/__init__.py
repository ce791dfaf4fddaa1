"""From parameters to a run folder: configuration, statistics, checkpoints, start and resume."""
