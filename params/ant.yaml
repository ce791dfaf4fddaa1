# Koza's artificial ant: eat the 89 pellets of the Santa Fe trail within 400 actions.
problem: ant
app:
  trail: santafe.trl     # or a file of your own: the width and height, then rows with # for food
  maxtime: 400           # each move and each turn is an action

pop_size: 4000
max_generations: 100

init:
  method: half_and_half
  depth: 2-6
max_depth: 17

breed:
  - operator: crossover, select=(tournament, size=7)
    rate: 0.9
  - operator: mutation, select=(tournament, size=7)
    rate: 0.1
