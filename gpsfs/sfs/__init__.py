"""Structure Fitness Sharing (Hu et al., GECCO 2002)."""
