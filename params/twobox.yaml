# Koza's two boxes: find L0*W0*H0 - L1*W1*H1 from ten cases.
problem: twobox
app:
  use_adfs: on           # a second tree, ADF0, which the first can call with three arguments

pop_size: 4000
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
