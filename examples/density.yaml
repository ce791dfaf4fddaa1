problem: density.py
pop_size: 200
max_generations: 30
max_nodes: 25
init:
  depth: 1-3
sfs:
  enabled: on
