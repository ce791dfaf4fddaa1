"""The interpreter of trees that is generated for each task."""
