# Koza's lawnmower: mow every square of a lawn that wraps around.
problem: lawnmower
app:
  lawn_width: 8
  lawn_height: 8
  use_adfs: on           # two more trees, ADF0 and ADF1; try -p app.use_adfs=off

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
