# Find a formula for one column of a table. For data of your own:
#
#   gpsfs run params/formula.yaml -p app.data=mine.csv -p app.target=y
#   gpsfs predict runs/formula/seed-1 new.csv
#   gpsfs export runs/formula/seed-1 --format latex
problem: regression
app:
  data: data/pendulum.csv  # simulated by scripts/write_sample_data.py
  target: period
  functions: + - * / sin cos exp rlog sqrt square
  loss: squared
  linear_scaling: on
  holdout: 20%             # scored at the end, and never searched on

popsize: 500
max_generations: 100000
max_evaluations: 15e6
max_seconds: 120

init:
  depth: 1-3
max_nodes: 40

breed:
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
elitism: 50

sfs:
  enabled: on
  labels: canonical        # formulas that differ only in their constants are one structure
  structure_rate: 1        # constants are the fit's business
  n_sp: 4

tune:
  enabled: on
  structures: 500
  evaluations: 100
  refits: 20
  parsimony: 0.3           # what a node costs in selection, on the error's natural logarithm
  size_crowding: 3         # the best few of every size go on, so the whole front is searched
  patience: 20
  shrink_evaluations: 300000

checkpoint:
  seconds: 1
output:
  lilgp_files: off
