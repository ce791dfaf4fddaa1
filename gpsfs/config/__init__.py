"""Parameter files become keys and values that remember their file and line, then settings."""
