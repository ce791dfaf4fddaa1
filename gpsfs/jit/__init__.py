"""What compiled code stands on: the compile policy and vector arithmetic."""
