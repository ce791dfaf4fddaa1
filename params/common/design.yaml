# Search settings for circuits that grow from a netlist. Every file in params/design includes them.
# GP searches the structures, and a fit finds each structure's values.

popsize: 200
max_generations: 100000  # so many that the time limit comes first
max_seconds: 50

init:
  depth: 1-4

breed:
  - operator: edit, select=(tournament, size=4)   # adds, removes and moves parts
    rate: 1
elitism: 5               # so many of the best are copied unchanged

sfs:
  enabled: on
  labels: canonical      # a structure that is found twice is recognised, and not fitted again
  structure_rate: 1      # every operation changes the structure, since the values are fitted
  n_sp: 4                # a structure with more individuals is penalised

tune:
  enabled: on
  structures: 240        # the most that are fitted in a generation
  refits: 40             # so many of the best are fitted again, from scattered values
  fits_per_structure: 12
  patience: 20           # generations without a gain before an unsolved search starts afresh
  shrink_evaluations: 300000   # after the first solution, spent on finding smaller ones

checkpoint:
  seconds: 1             # the least time between two checkpoints
