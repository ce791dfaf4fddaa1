# Koza's symbolic regression: find x^4 + x^3 + x^2 + x from points in [-1, 1).
# For a table of your own, start from formula.yaml instead.
problem: regression
app:
  fitness_cases: 20      # drawn by the seed; solved when all are met within 0.01
  use_ercs: on           # random constants

pop_size: 1000
max_generations: 50

init:
  method: half_and_half
  depth: 2-6
max_depth: 17

breed:
  - operator: crossover, select=(tournament, size=7)
    rate: 0.9
  - operator: reproduction, select=(tournament, size=7)
    rate: 0.1
