"""Using a run that has been saved: its exports, predictions and scores."""
