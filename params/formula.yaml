# Find a formula for one column of a table. For data of your own:
#
#   gpsfs run params/formula.yaml -p app.data=mine.csv -p app.target=y
#   gpsfs predict runs/formula/seed-1 new.csv
#   gpsfs export runs/formula/seed-1 --format latex
#
# GP searches for the structure of the formula, and a least-squares fit finds its constants.
# `gpsfs keys regression` explains every key.
problem: regression
app:
  data: data/pendulum.csv  # simulated by scripts/write_sample_data.py
  target: period
  functions: + - * / sin cos exp rlog sqrt square
  loss: squared            # or absolute, which outliers sway less
  linear_scaling: on       # the formula is offset + slope * tree, with the two that fit best
  holdout: 20%             # scored at the end, and never searched on

popsize: 500
max_generations: 100000    # so many that one of the next two limits comes first
max_evaluations: 15e6
max_seconds: 120

init:
  depth: 1-3
max_nodes: 40

breed:                     # with internal=0 and external=0, all nodes are equally likely points
  - operator: crossover, select=(tournament, size=4), internal=0, external=0
    rate: 0.3
  - operator: mutation, select=(tournament, size=4), depth=0-2, internal=0, external=0
    rate: 0.2
  - operator: insertion, select=(tournament, size=4), internal=0, external=0
    rate: 0.25
  - operator: point_mutation, select=(tournament, size=4), internal=0, external=0
    rate: 0.1
  - operator: hoist, select=(tournament, size=4), internal=1
    rate: 0.15
elitism: 50                # so many of the best are copied unchanged

sfs:
  enabled: on
  labels: canonical        # formulas that differ only in their constants are one structure
  structure_rate: 1        # every operation changes the structure, since the constants are fitted
  n_sp: 4                  # a structure with more individuals is penalised

tune:
  enabled: on
  structures: 500          # the most that are fitted in a generation
  evaluations: 100         # the most that one fit takes
  refits: 20               # so many of the best are fitted again, from scattered constants
  parsimony: 0.3           # what a node costs in selection, on the error's natural logarithm
  size_crowding: 3         # the best few of every size go on, so the whole front is searched
  patience: 20             # generations without a gain before an unsolved search starts afresh
  shrink_evaluations: 300000   # after the first solution, spent on finding smaller ones

checkpoint:
  seconds: 1               # the least time between two checkpoints
output:
  lilgp_files: off
