"""Text for other programs to show or read: pictures, LaTeX, CSV, JSON and shell commands."""
