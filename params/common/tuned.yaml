# Settings for real design work, which eig10-tuned.yaml, lowpass.yaml and suspension.yaml include.
# GP searches the structures, and a least-squares fit searches each structure's values.

popsize: 300
max_generations: 100000  # so many that the time limit comes first
max_seconds: 300

init:
  depth: 2-4
max_nodes: 400

breed:
  - operator: crossover, select=(tournament, size=4)
    rate: 0.3
  - operator: mutation, select=(tournament, size=4), depth=0-2, internal=0
    rate: 0.5
  - operator: hoist, select=(tournament, size=4), internal=1, keep_trying=on   # takes parts out
    rate: 0.2
elitism: 5               # so many of the best are copied unchanged

sfs:
  enabled: on
  labels: canonical      # a structure that is found twice is recognised, and not fitted again
  structure_rate: 1      # every operation changes the structure, since the values are fitted
  n_sp: 4                # a structure with more individuals is penalised

tune:
  enabled: on
  structures: 300        # the most that are fitted in a generation
  refits: 120            # so many of the best are fitted again, from scattered values
  fits_per_structure: 12
  patience: 20           # generations without a gain before an unsolved search starts afresh
  shrink_evaluations: 600000   # after the first solution, spent on finding smaller ones

checkpoint:
  seconds: 1             # the least time between two checkpoints
