# Koza's 11-multiplexer: three address bits choose one of eight data bits, in all 2,048 cases.
problem: multiplexer

pop_size: 4000
max_generations: 100

init:
  method: half_and_half
  depth: 2-6
max_depth: 17

breed:
  - operator: crossover, select=(tournament, size=7)
    rate: 0.9
  - operator: reproduction, select=(tournament, size=7)
    rate: 0.1
