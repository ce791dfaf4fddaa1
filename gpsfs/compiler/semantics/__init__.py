"""What makes compiled code give the results that Python would."""
