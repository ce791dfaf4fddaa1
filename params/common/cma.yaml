# Settings for any problem that has constants, and needs nothing but its fitness. GP searches the
# structures, and each promising one gets a CMA-ES of its own for its values. For your problem:
#
#   gpsfs run params/common/cma.yaml -p problem=mine.py --out runs/mine

popsize: 100
max_generations: 1000000 # so many that the next limit comes first
max_evaluations: 1e6

init:
  depth: 2-4
max_nodes: 400

breed:                   # with internal=0 and external=0, all nodes are equally likely points
  - operator: crossover, select=(tournament, size=10)
    rate: 0.3
  - operator: mutation, select=(tournament, size=10), depth=0-2, internal=0, external=0
    rate: 0.3
  - operator: insertion, select=(tournament, size=10), internal=0, external=0
    rate: 0.35
  - operator: hoist, select=(tournament, size=10), internal=1, keep_trying=on
    rate: 0.1
elitism: 10              # so many of the best are copied unchanged

sfs:
  enabled: on
  labels: canonical      # a structure that is found twice is recognised, and not searched again
  structure_rate: 1      # every operation changes the structure, since the values are searched
  n_sp: 30               # a structure with more individuals is penalised

tune:
  enabled: on
  method: cma
  parsimony: 0.002       # each node, or part, has to lower the error by 0.2%
  patience: 40           # generations without a gain before an unsolved search starts afresh
  shrink_evaluations: 20000    # after the first solution, spent on finding smaller ones

checkpoint:
  seconds: 1             # the least time between two checkpoints
output:
  lilgp_files: off
