"""Bond graphs and their dynamics. Nothing here knows of genetic programming."""
