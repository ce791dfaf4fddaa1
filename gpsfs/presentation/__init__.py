"""Text for other programs to show or read: pictures, markup and JSON."""
