"""lil-gp's sample problems."""
