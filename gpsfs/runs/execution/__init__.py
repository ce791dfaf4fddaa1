"""Starting, resuming and stopping runs, one at a time or in batches."""
