"""From parameters to a checked `RunConfig`."""
