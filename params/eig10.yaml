# The experiment of Hu et al. (GECCO 2002): evolve a circuit, its layout and its values together,
# whose ten eigenvalues are as close as possible to the targets. The settings are the paper's
# Table 2, for one population with Structure Fitness Sharing (SFS).
#
#   gpsfs run params/eig10.yaml
#   gpsfs run params/eig10.yaml --seed 7 -p sfs.enabled=off --out runs/plain
#
# `gpsfs keys eigenvalue` explains every key.

problem: eigenvalue
app:
  # In rad/s. "+-" stands for a conjugate pair; a real target is written as -3.
  targets: [-0.1+-5j, -1+-2j, -2+-1j, -3+-0.7j, -4+-0.4j]

popsize: 1000            # individuals in all
max_generations: 1000

init:                    # the first, random generation
  method: half_and_half  # half the trees are full, and half ragged
  depth: 3-6
max_nodes: 1000          # a child that is larger or deeper gives way to its parent
max_depth: 15

breed:                   # the paper names no selection method; the tournaments are our choice
  - operator: crossover, select=(tournament, size=7)
    rate: 0.9
  - operator: mutation, select=(tournament, size=7)
    rate: 0.1

sfs:
  enabled: on
  n_s: 50                # structures to search at once, so each is penalised above 1000 / 50 members
  alpha: 1.5             # how steep that penalty is
  structure_rate: 0.1    # the share of operations that change the layout, and not just values
  table_size: 500        # the most structures that can have offspring
