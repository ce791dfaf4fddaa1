# A fitness that calls SciPy, and so runs as Python. The problem is in density.py, beside this file.
problem: density.py
pop_size: 200
max_generations: 30
max_nodes: 25
init:
  depth: 1-3
sfs:
  enabled: on
